package filter

import (
	"bufio"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/emersion/go-milter"

	"phishmark/config"
	"phishmark/filter/stack"
)

var errStalled = errors.New("the MTA went silent")

// conn is the MTA's connection as go-milter sees it: buffered, watched for
// stalls, and with the packets that the library mishandles put right. A
// message's content goes past the library, straight to the session.
type conn struct {
	net.Conn
	*buffers
	session *session
	limits  *config.Limits
	receive io.Reader // the socket, as promptReader reads it

	protocol milter.OptProtocol // as negotiated
	mended   []byte             // the unread part of a rewritten packet
	left     int                // unread bytes of a packet that passes as it is
	unacked  bool               // the MTA has sent data since the last reply
	midway   bool               // the MTA has begun a packet or a message's content
	begun    bool               // the library has started to read
	fault    error

	busy    atomic.Bool  // a message is under way
	expires atomic.Int64 // when the read or write under way has taken too long
	stalled atomic.Bool
}

type buffers struct {
	in      *bufio.Reader
	out     *bufio.Writer
	scratch []byte // for one header field at a time
}

const readSize = 32 << 10

var bufferPool = sync.Pool{New: func() any {
	return &buffers{in: bufio.NewReaderSize(nil, readSize), out: bufio.NewWriterSize(nil, 2<<10)}
}}

func newConn(nc net.Conn, limits *config.Limits, s *session) *conn {
	c := &conn{Conn: nc, buffers: bufferPool.Get().(*buffers), session: s, limits: limits}
	c.receive = promptReader(nc, &c.unacked)
	c.midway = true // an MTA negotiates as soon as it connects
	c.in.Reset(wire{c})
	c.out.Reset(wire{c})
	return c
}

// Read returns the packets for the library. It gives every failure as io.EOF,
// on which the library closes the connection without a word of its own.
func (c *conn) Read(p []byte) (n int, err error) {
	if !c.begun {
		c.begun = true
		stack.Grow()
	}
	for err == nil && len(c.mended) == 0 && c.left == 0 {
		err = c.nextPacket()
	}
	switch {
	case err != nil:
	case len(c.mended) > 0:
		n = copy(p, c.mended)
		c.mended = c.mended[n:]
	default:
		n, err = c.in.Read(p[:min(len(p), c.left)])
		c.left -= n
	}
	if err == nil {
		return n, nil
	}
	if c.stalled.Load() {
		c.fault = errStalled
	} else if errors.Is(err, errGarbled) || c.busy.Load() {
		c.fault = err
	}
	return n, io.EOF
}

// Write holds replies back until the next read would wait for the MTA.
func (c *conn) Write(p []byte) (int, error) {
	n, err := c.out.Write(p)
	if err != nil {
		c.fault = err
	}
	return n, err
}

// Close is called by the library's goroutine, once, when the session is over.
func (c *conn) Close() error {
	_ = c.out.Flush() // for an MTA that sent QUIT without waiting
	err := c.Conn.Close()
	c.in.Reset(nil)
	c.out.Reset(nil)
	bufferPool.Put(c.buffers)
	c.session.end(c.fault)
	return err
}

// overdue reports, and remembers, whether the MTA has kept c waiting too long.
// One sweep over all connections costs less than a timer for each read.
func (c *conn) overdue(now time.Time) bool {
	if t := c.expires.Load(); t != 0 && int64(now.Sub(epoch)) > t {
		c.stalled.Store(true)
	}
	return c.stalled.Load()
}

// epoch anchors expiry times to the monotonic clock.
var epoch = time.Now()

// wire is the socket below the buffers.
type wire struct{ *conn }

func (w wire) Read(p []byte) (int, error) {
	if err := w.out.Flush(); err != nil {
		w.fault = err
		return 0, err
	}
	patience := w.limits.IdleTimeout
	if w.midway || w.left > 0 {
		patience = w.limits.StallTimeout
	}
	return w.within(patience, w.receive.Read, p)
}

func (w wire) Write(p []byte) (int, error) {
	w.unacked = false
	return w.within(w.limits.StallTimeout, w.Conn.Write, p)
}

func (w wire) within(patience config.Duration, transfer func([]byte) (int, error), p []byte) (int, error) {
	w.expires.Store(int64(time.Since(epoch) + patience.Duration))
	defer w.expires.Store(0)
	return transfer(p)
}

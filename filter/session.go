package filter

import (
	"bytes"
	"net"
	"net/netip"
	"net/textproto"
	"slices"
	"time"

	"github.com/emersion/go-milter"
)

// session follows one SMTP connection. Its exported methods are go-milter's
// callbacks, and conn calls it with macros, header fields and the body.
//
// An error or panic in a callback would close the connection and leave its
// remaining messages unmarked, and any response but "continue" would make the
// library replace the session. So each one sets its response first, recovers,
// and returns no error.
type session struct {
	milter.NoOpMilter // for Header and BodyChunk, whose packets the library never sees

	server  *Server
	conn    *conn
	surplus bool // past the limit of connections, so nothing is buffered

	client netip.Addr
	helo   string
	macros macros
	msg    *message // nil between messages
}

// macros is what the MTA's latest macro packet said.
type macros struct {
	queueID  string
	signedIn bool
}

// define takes in a list of names and values.
func (s *session) define(list []byte) {
	before := s.macros.queueID
	s.macros = macros{}
	for len(list) > 0 {
		var name, value []byte
		name, list, _ = bytes.Cut(list, nul)
		value, list, _ = bytes.Cut(list, nul)
		switch string(name) {
		case "i":
			if s.macros.queueID = before; string(value) != before {
				s.macros.queueID = clip(string(value))
			}
		case "{auth_authen}":
			s.macros.signedIn = len(value) > 0
		}
	}
}

// reply returns "continue", or nothing if the MTA has agreed not to wait for
// it. The library sends whatever it is given.
func (s *session) reply(silenced milter.OptProtocol) milter.Response {
	if s.conn.protocol&silenced != 0 {
		return nil
	}
	return milter.RespContinue
}

// survive is deferred by the callbacks. After a panic the message is unscored.
func (s *session) survive() {
	if v := recover(); v != nil {
		s.server.out.Monitor.Fault(FaultPanic, panicError(v))
		if s.msg != nil {
			s.msg.fail(FaultPanic)
		}
	}
}

// message returns the message under way, and starts one if need be. Every
// macro packet erases the one before, so it also notes the queue id: Sendmail
// gives that at MAIL, Postfix at the end.
func (s *session) message() *message {
	if s.msg == nil {
		s.msg = newMessage(s.server, s.client, s.helo)
		s.conn.busy.Store(true)
		if s.surplus {
			s.msg.buffer.release()
		}
	}
	if id := s.macros.queueID; id != "" {
		s.msg.queueID = id
	}
	return s.msg
}

func (s *session) reset() {
	if s.msg != nil {
		s.msg.release()
		s.msg = nil
		s.conn.busy.Store(false)
	}
}

// end is called once the connection is closed, with what went wrong if anything did.
func (s *session) end(fault error) {
	s.reset()
	if fault != nil {
		s.server.out.Monitor.Fault(FaultPeer, fault)
	}
	s.server.forget(s.conn)
}

func (s *session) Connect(_, _ string, _ uint16, ip net.IP, _ *milter.Modifier) (milter.Response, error) {
	s.reset()
	addr, _ := netip.AddrFromSlice(ip)
	s.client, s.helo = addr.Unmap(), ""
	return s.reply(milter.OptNoConnReply), nil
}

func (s *session) Helo(name string, _ *milter.Modifier) (milter.Response, error) {
	s.helo = clip(name)
	return s.reply(milter.OptNoHeloReply), nil
}

func (s *session) MailFrom(from string, _ *milter.Modifier) (resp milter.Response, _ error) {
	resp = s.reply(milter.OptNoMailReply)
	defer s.survive()
	s.reset() // Sendmail sends no abort after a refused transaction
	msg := s.message()
	msg.mailFrom = clip(from)
	msg.signedIn = s.macros.signedIn
	return resp, nil
}

func (s *session) RcptTo(to string, _ *milter.Modifier) (resp milter.Response, _ error) {
	resp = s.reply(milter.OptNoRcptReply)
	defer s.survive()
	s.message().addRecipient(clip(to))
	return resp, nil
}

// field takes in a header field, which is clipped if its end is missing.
func (s *session) field(name, value []byte, clipped bool) {
	defer s.survive()
	field := appendField(s.conn.scratch[:0], name, value, s.leadingSpace())
	s.conn.reuse(field)
	msg := s.message()
	msg.addField(name, value, field)
	msg.overflowed = msg.overflowed || clipped
}

// leadingSpace reports whether header values include the space after the colon.
func (s *session) leadingSpace() bool { return s.conn.protocol&milter.OptHeaderLeadingSpace != 0 }

func (s *session) Headers(_ textproto.MIMEHeader, _ *milter.Modifier) (resp milter.Response, _ error) {
	resp = s.reply(milter.OptNoEOHReply)
	defer s.survive()
	s.message().endHeader()
	return resp, nil
}

func (s *session) body(chunk []byte) {
	defer s.survive()
	s.message().addBody(chunk)
}

// Body is the end of the message.
func (s *session) Body(*milter.Modifier) (resp milter.Response, _ error) {
	resp = milter.RespContinue
	start := time.Now()
	s.body(nil) // ends the header, if nothing has
	defer s.reset()
	defer s.survive()

	msg := s.message()
	result := s.server.assess(msg)
	defer s.server.report(msg, result, start)

	// A field that is changed to nothing is removed.
	for name, index := range msg.forged.lastFirst() {
		s.conn.editHeader(milter.ActChangeHeader, index, header{name: name})
	}
	if msg.skip == "" {
		// Each goes to the top, above the MTA's Received field.
		for _, h := range slices.Backward(verdictHeaders(result.verdict, msg.settings.LearnURL)) {
			if s.leadingSpace() {
				h.value = " " + h.value
			}
			s.conn.editHeader(milter.ActInsertHeader, 0, h)
		}
	}
	return resp, nil
}

// Abort keeps the HELO name: Postfix also aborts after a repeated EHLO.
func (s *session) Abort(*milter.Modifier) error {
	s.reset()
	s.macros = macros{}
	return nil
}

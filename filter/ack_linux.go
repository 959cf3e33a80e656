package filter

import (
	"io"
	"net"
	"os"
	"syscall"
)

// silentEnvelope is safe only where promptReader works: see wantedProtocol.
const silentEnvelope = envelopeReplies

// promptReader returns a reader that has the kernel acknowledge what it has
// received before it waits for more. With no reply to carry it, the ACK would
// be delayed by 40 ms, and Nagle's algorithm at the MTA would wait for it.
// The reader sets unacked, and whoever writes to c clears it.
func promptReader(c net.Conn, unacked *bool) io.Reader {
	tcp, ok := c.(*net.TCPConn)
	if !ok {
		return c
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return c
	}
	return &acker{raw, unacked}
}

type acker struct {
	raw     syscall.RawConn
	unacked *bool
}

func (a *acker) Read(p []byte) (int, error) {
	var n int
	var failed error
	err := a.raw.Read(func(fd uintptr) (done bool) {
		for failed = syscall.EINTR; failed == syscall.EINTR; {
			n, failed = syscall.Read(int(fd), p)
		}
		done = failed != syscall.EAGAIN
		if !done && *a.unacked {
			// Failure costs only time.
			_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
		}
		*a.unacked = done
		return done
	})
	switch {
	case err != nil:
		return 0, err
	case failed != nil:
		return 0, os.NewSyscallError("read", failed)
	case n == 0:
		return 0, io.EOF
	}
	return n, nil
}

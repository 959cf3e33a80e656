package filter

import (
	"net"
	"syscall"
)

// ackNow has the kernel acknowledge what it has received. Failure costs only time.
func ackNow(c net.Conn) {
	tcp, ok := c.(*net.TCPConn)
	if !ok {
		return
	}
	if raw, err := tcp.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
		})
	}
}

// silentEnvelope is safe only where ackNow works: see wantedProtocol.
const silentEnvelope = envelopeReplies

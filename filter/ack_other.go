//go:build !linux

package filter

import (
	"io"
	"net"
)

func promptReader(c net.Conn, _ *bool) io.Reader { return c }

// Without TCP_QUICKACK, only a reply to each envelope step avoids a delayed ACK.
const silentEnvelope = 0

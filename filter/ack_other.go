//go:build !linux

package filter

import "net"

// ackNow does nothing, as only Linux has TCP_QUICKACK.
func ackNow(net.Conn) {}

// silentEnvelope is empty, so that replies carry the acknowledgements.
const silentEnvelope = 0

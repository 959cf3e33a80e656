package filter

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/emersion/go-milter"
)

// A milter packet is a 32-bit length, then that many bytes: a code and its data.
const (
	packetHead = 5

	// maxPacketData is twice what Postfix and Sendmail put in a packet.
	maxPacketData = 128 << 10

	protocolVersion = 6
	wantedActions   = milter.OptAddHeader | milter.OptChangeHeader

	// wantedProtocol leaves two round trips: negotiation and end of message.
	// With the leading space, header fields can be rebuilt exactly for DKIM.
	wantedProtocol = milter.OptNoHeaderReply | milter.OptNoEOHReply | milter.OptNoBodyReply |
		milter.OptNoUnknown | milter.OptHeaderLeadingSpace | silentEnvelope

	envelopeReplies = milter.OptNoConnReply | milter.OptNoHeloReply | milter.OptNoMailReply |
		milter.OptNoRcptReply | milter.OptNoData
)

var errGarbled = errors.New("not the milter protocol")

var (
	nul = []byte{0} // ends each string in a packet

	endOfMessage = appendPacket(nil, byte(milter.CodeEOB), nil)
	abort        = appendPacket(nil, byte(milter.CodeAbort), nil)
	proceed      = appendPacket(nil, byte(milter.ActContinue), nil)
)

// nextPacket looks at the coming packet, and passes, mends or consumes it.
func (c *conn) nextPacket() error {
	if _, err := c.in.Peek(1); err != nil {
		return err
	}
	inContent := c.midway
	c.midway = true
	head, err := c.in.Peek(packetHead)
	if err != nil {
		return err
	}
	size, code := int64(binary.BigEndian.Uint32(head))-1, milter.Code(head[4])
	if size < 0 || size > maxPacketData && code != milter.CodeHeader {
		return fmt.Errorf("%w: a packet of %d bytes", errGarbled, size+1)
	}

	switch code {
	case milter.CodeMacro, milter.CodeHeader, milter.CodeOptNeg, milter.CodeConn, milter.CodeQuitNewConn:
		err = c.takeWhole(code, size)
	case milter.CodeBody:
		if err = c.takeBody(int(size)); err == nil {
			err = c.acknowledge(milter.OptNoBodyReply)
		}
	case milter.CodeEOB:
		// The library would drop a last piece of the body that comes with it.
		if err = c.takeBody(int(size)); err == nil {
			c.mended = endOfMessage
		}
	case milter.CodeHelo, milter.CodeMail, milter.CodeRcpt, milter.CodeData, milter.CodeEOH,
		milter.CodeAbort, milter.CodeQuit:
		c.left = packetHead + int(size)
	default:
		return fmt.Errorf("%w: command %q", errGarbled, byte(code))
	}
	// Both MTAs hand over content only once they have all of it, so a long
	// pause is normal anywhere else.
	c.midway = code == milter.CodeHeader || code == milter.CodeEOH || code == milter.CodeBody ||
		code == milter.CodeMacro && inContent
	return err
}

// takeBody hands a packet's data to the session as it arrives. The library
// would allocate a copy of every packet, and four of a header field.
func (c *conn) takeBody(size int) error {
	_, err := c.in.Discard(packetHead)
	for size > 0 && err == nil {
		if _, err = c.in.Peek(1); err == nil {
			chunk, _ := c.in.Peek(min(size, c.in.Buffered()))
			c.session.body(chunk)
			size -= len(chunk)
			_, err = c.in.Discard(len(chunk))
		}
	}
	return err
}

// next consumes n bytes. They are valid until the next read.
func (c *conn) next(n int) ([]byte, error) {
	if n > readSize {
		p := make([]byte, n)
		_, err := io.ReadFull(c.in, p)
		return p, err
	}
	p, err := c.in.Peek(n)
	if err == nil {
		_, err = c.in.Discard(n)
	}
	return p, err
}

// takeWhole consumes a packet that the library would copy or get wrong.
func (c *conn) takeWhole(code milter.Code, size int64) error {
	packet, err := c.next(packetHead + int(min(size, maxPacketData)))
	if err != nil {
		return err
	}
	data := packet[packetHead:]
	switch code {
	case milter.CodeOptNeg:
		return c.negotiate(data)
	case milter.CodeMacro: // Postfix sends one before every header field
		if size == 0 {
			return fmt.Errorf("%w: an empty macro packet", errGarbled)
		}
		c.session.define(data[1:])
	case milter.CodeHeader:
		// On too long a field the library would hang up, and leave the message unmarked.
		excess := size - int64(len(data))
		name, value, _ := bytes.Cut(data, nul)
		c.session.field(name, bytes.TrimSuffix(value, nul), excess > 0)
		if excess > 0 {
			if _, err := io.CopyN(io.Discard, c.in, excess); err != nil {
				return err
			}
		}
		return c.acknowledge(milter.OptNoHeaderReply)
	case milter.CodeQuitNewConn:
		// The MTA keeps the socket for its next client; the library would close it.
		c.mended = abort
	case milter.CodeConn:
		// The library answers a short one with "temporary failure", and cannot
		// read Sendmail's spelling of IPv6 addresses.
		host, rest, _ := bytes.Cut(data, nul)
		if len(rest) == 0 || len(rest) < 3 && (rest[0] == '4' || rest[0] == '6') {
			return fmt.Errorf("%w: a short connect packet", errGarbled)
		}
		if addr, ok := bytes.CutPrefix(rest[min(3, len(rest)):], []byte("IPv6:")); ok {
			data = append(data[:len(host)+1+3], addr...)
		}
		c.mended = appendPacket(packet[:0], byte(code), data)
	}
	return nil
}

// acknowledge answers "continue", unless the MTA has agreed not to wait for it.
func (c *conn) acknowledge(silenced milter.OptProtocol) error {
	if c.protocol&silenced != 0 {
		return nil
	}
	_, err := c.Write(proceed)
	return err
}

// negotiate asks for no more than the MTA offers. The library ignores the offer,
// and an MTA that waits for a reply that it never agreed to forgo would stall.
func (c *conn) negotiate(offer []byte) error {
	if len(offer) < 12 {
		return fmt.Errorf("%w: a short negotiation", errGarbled)
	}
	be := binary.BigEndian
	c.protocol = wantedProtocol & milter.OptProtocol(be.Uint32(offer[8:]))
	reply := be.AppendUint32(make([]byte, 0, 12), min(protocolVersion, be.Uint32(offer)))
	reply = be.AppendUint32(reply, uint32(wantedActions))
	reply = be.AppendUint32(reply, uint32(c.protocol))
	_, err := c.Write(appendPacket(c.out.AvailableBuffer(), byte(milter.CodeOptNeg), reply))
	return err
}

// editHeader asks the MTA to change or insert a field. The library's Modifier
// would allocate 4 KB for each.
func (c *conn) editHeader(action milter.ModifyActCode, index int, h header) {
	data := binary.BigEndian.AppendUint32(c.scratch[:0], uint32(index))
	data = append(append(data, h.name...), 0)
	data = append(append(data, h.value...), 0)
	c.reuse(data)
	// After a failed write, the connection ends at its next read.
	_, _ = c.Write(appendPacket(c.out.AvailableBuffer(), byte(action), data))
}

// reuse keeps the room that scratch has grown to, within reason.
func (c *conn) reuse(scratch []byte) {
	if cap(scratch) <= readSize/2 {
		c.scratch = scratch
	}
}

func appendPacket(b []byte, code byte, data []byte) []byte {
	b = binary.BigEndian.AppendUint32(b, uint32(len(data)+1))
	return append(append(b, code), data...)
}

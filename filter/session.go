package filter

import (
	"net"
	"net/netip"
	"net/textproto"
	"slices"
	"time"

	"github.com/emersion/go-milter"
)

// session follows one SMTP connection. Its methods are go-milter's callbacks.
//
// An error or panic in a callback would close the connection and leave its
// remaining messages unmarked, and any response but "continue" would make the
// library replace the session. So each one sets its response first, recovers,
// and returns no error.
type session struct {
	server  *Server
	conn    *conn
	surplus bool // past the limit of connections, so nothing is buffered

	client netip.Addr
	helo   string
	msg    *message // nil between messages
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
func (s *session) message(m *milter.Modifier) *message {
	if s.msg == nil {
		s.msg = newMessage(s.server, s.client, s.helo)
		s.conn.busy.Store(true)
		if s.surplus {
			s.msg.buffer.release()
		}
	}
	if id := m.Macros["i"]; id != "" {
		s.msg.queueID = clip(id)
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

func (s *session) MailFrom(from string, m *milter.Modifier) (resp milter.Response, _ error) {
	resp = s.reply(milter.OptNoMailReply)
	defer s.survive()
	s.reset() // Sendmail sends no abort after a refused transaction
	msg := s.message(m)
	msg.mailFrom = clip(from)
	msg.signedIn = m.Macros["{auth_authen}"] != ""
	return resp, nil
}

func (s *session) RcptTo(to string, m *milter.Modifier) (resp milter.Response, _ error) {
	resp = s.reply(milter.OptNoRcptReply)
	defer s.survive()
	s.message(m).addRecipient(clip(to))
	return resp, nil
}

func (s *session) Header(name, value string, m *milter.Modifier) (resp milter.Response, _ error) {
	resp = s.reply(milter.OptNoHeaderReply)
	defer s.survive()
	clear(m.Headers) // the library's own copy has no bound
	msg := s.message(m)
	msg.addField(name, value, appendField(s.conn.scratch[:0], name, value, s.leadingSpace()))
	msg.overflowed = msg.overflowed || s.conn.clipped
	return resp, nil
}

// leadingSpace reports whether header values include the space after the colon.
func (s *session) leadingSpace() bool { return s.conn.protocol&milter.OptHeaderLeadingSpace != 0 }

func (s *session) Headers(_ textproto.MIMEHeader, m *milter.Modifier) (resp milter.Response, _ error) {
	resp = s.reply(milter.OptNoEOHReply)
	defer s.survive()
	s.message(m).endHeader()
	return resp, nil
}

func (s *session) BodyChunk(chunk []byte, m *milter.Modifier) (resp milter.Response, _ error) {
	resp = s.reply(milter.OptNoBodyReply)
	defer s.survive()
	s.message(m).addBody(chunk)
	return resp, nil
}

// Body is the end of the message.
func (s *session) Body(m *milter.Modifier) (resp milter.Response, _ error) {
	resp = milter.RespContinue
	start := time.Now()
	_, _ = s.BodyChunk(s.conn.tail, m)
	s.conn.tail = nil
	defer s.reset()
	defer s.survive()

	msg := s.message(m)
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
	return nil
}

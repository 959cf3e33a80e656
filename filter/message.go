package filter

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"

	"phishmark/config"
	"phishmark/filter/auth"
	"phishmark/scoring/domains"
)

const (
	maxFields     = 10_000
	maxRecipients = 2000 // twice Postfix's default limit
	maxNameBytes  = 320  // of an address, a host name or an identifier
)

// Why a message counts as outgoing, in the audit log's words.
const (
	skipNetwork  = "skip_networks"
	skipSignedIn = "signed_in"
	skipOutgoing = "outgoing"
)

// message is one SMTP transaction, as it streams in.
type message struct {
	settings *Settings
	buffer   buffer

	client     netip.Addr // the MTA's peer
	origin     netip.Addr // the client past any trusted relays
	helo       string
	signedIn   bool
	mailFrom   string
	recipients []string
	inward     bool // a recipient is in the configured domains
	queueID    string
	messageID  string

	size       int64
	fields     int
	forged     forgeries
	inBody     bool
	overflowed bool // header fields were dropped or cut short

	skip    string        // why it is outgoing, if it is
	fault   Fault         // why it cannot be scored, if it cannot
	reading chan struct{} // if set, closed once no reading uses the buffer
}

func newMessage(s *Server, client netip.Addr, helo string) *message {
	return &message{settings: s.settings.Load(), buffer: buffer{budget: &s.budget}, client: client, origin: client, helo: helo}
}

// clip bounds text from the MTA's client, without holding on to the rest.
func clip(s string) string {
	if len(s) > maxNameBytes {
		return strings.Clone(s[:maxNameBytes])
	}
	return s
}

func (m *message) addRecipient(addr string) {
	if len(m.recipients) < maxRecipients {
		m.recipients = append(m.recipients, addr)
	}
	if own := m.settings.Domains; len(own) > 0 && !m.inward {
		host, err := domains.Canonical(addr[strings.LastIndexByte(addr, '@')+1:])
		m.inward = err == nil && slices.ContainsFunc(own, func(d string) bool { return domains.Under(host, d) })
	}
}

// appendField rebuilds a header field as it was on the wire, which DKIM needs.
// The MTA gives folds as bare line feeds.
func appendField(b, name, value []byte, leadingSpace bool) []byte {
	b = append(append(b, name...), ':')
	if !leadingSpace {
		b = append(b, ' ')
	}
	for more := true; more; {
		var line []byte
		if line, value, more = bytes.Cut(value, []byte("\n")); more {
			line = bytes.TrimSuffix(line, []byte("\r"))
		}
		b = append(append(b, line...), '\r', '\n')
	}
	return b
}

func (m *message) addField(name, value, field []byte) {
	m.forged.note(name)
	if m.messageID == "" && bytes.EqualFold(name, []byte("Message-ID")) {
		m.messageID = clip(string(bytes.Trim(value, "<> \t\r\n")))
	}
	m.size += int64(len(field))
	if m.fields++; m.fields > maxFields {
		m.overflowed = true
		return
	}
	m.buffer.write(field)
}

// endHeader decides whether the message is outgoing. If so, it is not buffered.
func (m *message) endHeader() {
	if m.inBody {
		return
	}
	m.inBody = true
	m.addBody([]byte("\r\n"))
	m.buffer.view(func(header []byte) { m.origin = m.settings.Checker.Origin(m.request(header)) })
	if m.skip = m.outgoing(); m.skip != "" {
		m.buffer.release()
	}
}

func (m *message) addBody(chunk []byte) {
	m.endHeader()
	m.size += int64(len(chunk))
	m.buffer.write(chunk)
}

// outgoing goes by what the MTA reports, never by what the message claims.
func (m *message) outgoing() string {
	listed := func(n config.Network) bool { return n.Contains(m.origin) }
	// The unspecified address stands for a relay's client that is not known.
	local := auth.IsLocal(m.origin) && !m.origin.IsUnspecified()
	switch {
	case slices.ContainsFunc(m.settings.SkipNetworks, listed):
		return skipNetwork
	case m.inward: // stolen accounts phish colleagues
		return ""
	case m.signedIn:
		return skipSignedIn
	case local && len(m.settings.Domains) > 0:
		return skipOutgoing
	}
	return ""
}

func (m *message) request(raw []byte) auth.Request {
	return auth.Request{
		Client:   m.client,
		Helo:     m.helo,
		MailFrom: m.mailFrom,
		SignedIn: m.signedIn,
		Raw:      raw,
		// A signature over dropped fields is unknown, not broken.
		Truncated: m.buffer.truncated || m.overflowed,
	}
}

// fail gives up on scoring the message.
func (m *message) fail(f Fault) {
	m.fault = f
	m.release()
}

// release frees the buffer, as soon as no reading uses it.
func (m *message) release() {
	if m.reading == nil {
		m.buffer.release()
		return
	}
	go func(done <-chan struct{}) {
		<-done
		m.buffer.release()
	}(m.reading)
}

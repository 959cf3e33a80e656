// Package message reads mail as a mail client would, even when its MIME is
// broken or deceptive.
package message

import "context"

// Address is one mailbox from an address field.
type Address struct {
	Name   string // decoded display name and comments, with everything else a client would show
	Addr   string // lower-cased local@domain; empty if the field held none
	Domain string // the part of Addr after the last @
}

// FromFault says how a From field breaks RFC 5322 section 3.6.2 in a way that
// can mislead. Slips that honest software makes, and a missing field, are none.
type FromFault int

// The faults of a From field.
const (
	FromOK        FromFault = iota
	FromRepeated            // more than one From field
	FromSeveral             // several mailboxes, or stray text that parsers take for one
	FromNoAddress           // a name with no usable address
	FromBadSyntax           // an address that no mail system could deliver to
)

// Head holds the header fields that scoring reads, decoded to UTF-8.
type Head struct {
	From       Address // the mailbox a client shows
	FromFault  FromFault
	Sender     Address
	ReturnPath Address
	ReplyTo    []Address
	To         []Address // To and Cc
	HasTo      bool      // a To field is present, if only "undisclosed-recipients:;"
	ListPost   Address   // RFC 2369 section 3.4
	Subject    string
	ID         string
	Date       string
	Report     bool // a bounce or other multipart/report (RFC 6522)
}

// Body is a text part that a client shows inline, decoded to UTF-8.
type Body struct {
	Text      []byte
	HTML      bool
	Twin      bool // an alternative that a graphical client would pass over
	Forwarded bool // inside a message/rfc822 part
}

// File is any other leaf part, with its transfer encoding undone.
type File struct {
	Name      string
	Type      string // declared media type, lower-cased
	Inline    bool   // an image or similar shown within the body, not offered as a download
	Forwarded bool
	Data      []byte
}

// Limit says why part of a message went unread. Larger values are worse.
type Limit int

// The ways reading can stop short.
const (
	Complete   Limit = iota
	Partial          // plain size, the deadline, or a part that could not be decoded
	Structural       // a limit that honest mail never reaches
)

// Message is a parsed message. It may alias the bytes it was read from.
type Message struct {
	Head
	Bodies   []Body
	Files    []File
	Attached [][]byte // each message/rfc822 part at the top level, raw
	Limit    Limit
}

// Read parses raw, which may have LF or CRLF line ends. It never fails: what
// cannot be read sets Limit. It stops early once ctx is done.
func Read(ctx context.Context, raw []byte) *Message { return &Message{} }

// ReadHead parses only the header.
func ReadHead(raw []byte) Head { return Head{} }

// ParseAddresses leniently parses the raw value of an address field.
func ParseAddresses(value string) []Address { return nil }

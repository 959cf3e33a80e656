package filter

import (
	"net/netip"
	"time"

	"phishmark/scoring"
)

// Record is a scored message, as offered for review.
type Record struct {
	Time       time.Time
	QueueID    string
	MessageID  string
	Client     netip.Addr
	MailFrom   string
	Recipients []string
	Auth       scoring.Auth
	Verdict    scoring.Verdict

	// Digest builds what may be kept. It is valid only during Record, and is a
	// function so that mail that is not kept does not pay for it.
	Digest func() scoring.Digest
}

// Recorder is offered every scored message. It must not block.
type Recorder interface {
	Record(Record)
}

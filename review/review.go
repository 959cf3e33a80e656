// Package review carries scored mail into the review store and out again. The
// store, the API and the console are in the packages below it.
package review

import (
	"strings"
	"time"

	"phishmark/config"
	"phishmark/review/store"
	"phishmark/scoring"
)

// Bounds on one record. Honest mail seldom reaches them.
const (
	maxText  = 16 << 10
	maxField = 1000 // a line of mail, RFC 5322 section 2.1.1
	maxItems = 50   // links, and attachments
)

// Open returns the store that cfg names. It does not connect yet.
func Open(cfg *config.Config) (*store.Store, error) {
	url, password, err := cfg.Review.Database()
	if err != nil {
		return nil, err
	}
	if url == "" {
		return store.SQLite(cfg.StateDir)
	}
	return store.Postgres(url, password)
}

// Scored is a message that has been scored.
type Scored struct {
	Time       time.Time
	QueueID    string
	MessageID  string
	MailFrom   string
	Recipients []string
	Auth       scoring.Auth
	Verdict    scoring.Verdict

	// Digest is called only if the message is kept.
	Digest func() scoring.Digest
}

// Record returns what is kept of the message.
func (m *Scored) Record() *store.Record {
	var d scoring.Digest
	if m.Digest != nil {
		d = m.Digest()
	}
	d.Evidence.Text = clip(d.Evidence.Text, maxText)
	r := &store.Record{
		Time: m.Time, Source: store.FromMilter, Campaign: store.Campaign(d.Campaign),
		Envelope: append([]string{m.MailFrom}, m.Recipients...),
		Detail: store.Detail{
			Verdict: m.Verdict, Auth: m.Auth, Evidence: d.Evidence,
			QueueID: clip(m.QueueID, maxField), MessageID: clip(m.MessageID, maxField),
			From: clip(d.From, maxField), FromName: clip(d.FromName, maxField),
			ReplyTo: clip(d.ReplyTo, maxField), Subject: clip(d.Subject, maxField),
		},
	}
	for _, link := range d.Links[:min(len(d.Links), maxItems)] {
		r.Links = append(r.Links, scoring.DigestLink{Shown: clip(link.Shown, maxField), Target: clip(link.Target, maxField)})
	}
	for _, name := range d.Attachments[:min(len(d.Attachments), maxItems)] {
		r.Attachments = append(r.Attachments, clip(name, maxField))
	}
	return r
}

// clip cuts s to at most limit bytes, between characters. A cut string is a
// copy, so that it does not keep the whole alive.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.Clone(strings.ToValidUTF8(s[:limit], ""))
}

// Package scoring turns a message into a verdict. It is a pure function of the
// message, the site's settings, the authentication results and the model.
package scoring

import (
	"context"

	"phishmark/scoring/model"
)

// MaxMessageBytes is how much of a message is read.
const MaxMessageBytes = 64 << 20

// Scorer scores messages. It is safe for concurrent use.
type Scorer struct{ model *model.Model }

// New returns a scorer for a site. With a nil model it can read but not judge.
func New(m *model.Model, site Site) (*Scorer, error) { return &Scorer{m}, nil }

// ModelVersion identifies the scorer's model.
func (s *Scorer) ModelVersion() string { return s.model.Version() }

// Input is a message and its envelope.
type Input struct {
	Raw        []byte
	Recipients []string // envelope recipients; if empty, those in To
	Truncated  bool     // Raw is only the start of the message
	Overflowed bool     // the caller dropped header fields past a limit that honest mail never reaches
}

// Reading is a message that has been read but not judged. It may alias
// Input.Raw; verdicts and digests do not.
type Reading struct{}

// Read does the costly part of scoring, which needs no authentication results.
// Once ctx is done it returns what it has, marked as partial.
func (s *Scorer) Read(ctx context.Context, in Input) *Reading { return &Reading{} }

// Judge weighs a reading together with its authentication results.
func (s *Scorer) Judge(r *Reading, auth Auth) Verdict {
	return Verdict{Level: Low, Model: s.ModelVersion(), Reasons: []Reason{}}
}

// Score reads and judges a message.
func (s *Scorer) Score(ctx context.Context, in Input, auth Auth) Verdict {
	return s.Judge(s.Read(ctx, in), auth)
}

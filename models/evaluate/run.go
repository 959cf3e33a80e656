package evaluate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"phishmark/models/corpus"
	"phishmark/scoring"
	"phishmark/scoring/model"
)

// Run scores labelled mail from its content alone, with a scorer and the model
// that it was made from. The paths are as for corpus.Load.
func Run(ctx context.Context, scorer *scoring.Scorer, m *model.Model, paths []string, opts corpus.Options) ([]Outcome, error) {
	return corpus.Map(ctx, scorer, paths, opts, func(e corpus.Example, reading *scoring.Reading, took time.Duration) Outcome {
		o := Outcome{Example: e}
		if reading == nil {
			o.Verdict = JudgeEvidence(scorer, m, e.Evidence)
		} else {
			start := time.Now()
			o.Verdict = scorer.Judge(reading, scoring.Auth{})
			o.Latency = took + time.Since(start)
		}
		o.Evidence = scoring.Evidence{Text: subject(e)} // the rest would only fill memory
		return o
	})
}

// unknownCount is the signal count of evidence, which does not record the cues.
const unknownCount = -1

// JudgeEvidence weighs what was kept of a message with m, and grades it at the
// scorer's levels. Its reasons give only their signals' titles.
func JudgeEvidence(scorer *scoring.Scorer, m *model.Model, e scoring.Evidence) scoring.Verdict {
	var reasons []scoring.Reason
	text := m.Read(e.Texts())
	if text.Suspect {
		signal, _ := scoring.Lookup("WORDING")
		reasons = append(reasons, scoring.Reason{Code: signal.Code, Weight: text.Weight, Text: signal.Title, Phrases: text.Phrases})
	}
	logOdds := m.Bias + text.Weight
	for _, mark := range e.Marks {
		code, grade, _ := strings.Cut(mark, "/")
		signal, known := scoring.Lookup(scoring.Code(code))
		if !known {
			continue
		}
		at := slices.IndexFunc(reasons, func(r scoring.Reason) bool { return r.Code == signal.Code })
		if at < 0 {
			at, reasons = len(reasons), append(reasons, scoring.Reason{Code: signal.Code, Text: signal.Title})
		}
		weight := m.Weight(mark, signal.Priors[grade])
		reasons[at].Weight += weight
		logOdds += weight
	}
	slices.SortStableFunc(reasons, func(a, b scoring.Reason) int { return cmp.Compare(b.Weight, a.Weight) })
	v := scorer.Grade(logOdds)
	v.Reasons, v.SignalCount = reasons, unknownCount
	return v
}

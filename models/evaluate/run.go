package evaluate

import (
	"context"
	"time"

	"phishmark/models/corpus"
	"phishmark/scoring"
)

// Run scores labelled mail from its content alone. The paths are as for
// corpus.Load.
func Run(ctx context.Context, scorer *scoring.Scorer, paths []string, opts corpus.Options) ([]Outcome, error) {
	return corpus.Map(ctx, scorer, paths, opts, func(e corpus.Example, reading *scoring.Reading, took time.Duration) Outcome {
		o := Outcome{Example: e}
		if reading == nil {
			o = Rejudge(scorer, e)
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

// Rejudge returns the outcome of an example from its evidence alone.
func Rejudge(scorer *scoring.Scorer, e corpus.Example) Outcome {
	o := Outcome{Example: e, Verdict: scorer.JudgeEvidence(e.Evidence)}
	o.Verdict.SignalCount = unknownCount
	return o
}

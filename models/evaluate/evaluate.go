// Package evaluate measures verdicts against labels, and reports the result as
// text, JSON or HTML.
package evaluate

import (
	"time"

	"phishmark/models/corpus"
	"phishmark/scoring"
)

// Outcome is a labelled message and what a model made of it.
type Outcome struct {
	corpus.Example
	Verdict scoring.Verdict
	Latency time.Duration // zero if it was not timed
}

// marked reports whether the verdict reached level, which is medium or high.
func (o Outcome) marked(level scoring.Level) bool {
	return o.Verdict.Level == scoring.High || o.Verdict.Level == level
}

// Report holds every figure of an evaluation. A figure that the mail can't
// give, such as recall without any phishing, is nil. Text that came from mail
// has had its control characters replaced.
type Report struct {
	Model    string `json:"model"`
	Messages int    `json:"messages"`
	Phish    int    `json:"phish"`
	Legit    int    `json:"legit"`
	Unscored int    `json:"unscored"` // these count as not marked

	Medium Decision `json:"medium"` // counting medium and high as marked
	High   Decision `json:"high"`

	AUC              *Estimate `json:"auc"`
	RecallAt1        *Estimate `json:"recall_at_1pct_fpr"`
	RecallAtTenth    *Estimate `json:"recall_at_0.1pct_fpr"`
	CalibrationError *Estimate `json:"calibration_error"`
	Latency          *Latency  `json:"latency_ms"`

	Slices      []Slicing   `json:"slices"`
	Codes       []CodeRate  `json:"codes"`
	Cues        []CueResult `json:"cues"` // empty unless some mail was annotated
	FalseAlarms []Mistake   `json:"false_alarms"`
	Misses      []Mistake   `json:"misses"`
	Curves      Curves      `json:"curves"`
}

// Measure compares verdicts with labels. The same outcomes give the same report.
func Measure(outcomes []Outcome) Report {
	r := Report{Messages: len(outcomes)}
	for _, o := range outcomes {
		r.Model = o.Verdict.Model
		r.Phish += count(o.Phish)
		r.Unscored += count(o.Verdict.Level == scoring.Unscored)
	}
	r.Legit = r.Messages - r.Phish
	r.Medium = confusionAt(outcomes, scoring.Medium).decision()
	r.High = confusionAt(outcomes, scoring.High).decision()

	ranked := rank(outcomes)
	resampled := ranked.bootstrap(ranking.auc, recallAt(0.01), recallAt(0.001), ranking.calibrationError)
	r.AUC, r.RecallAt1, r.RecallAtTenth, r.CalibrationError = resampled[0], resampled[1], resampled[2], resampled[3]
	r.Curves = ranked.curves()
	r.Latency = latency(outcomes)

	r.Slices = slicings(outcomes)
	r.Codes = codeRates(outcomes, r.Phish, r.Legit)
	r.Cues = cueResults(outcomes)
	r.FalseAlarms, r.Misses = worst(outcomes, false), worst(outcomes, true)
	return r
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

package evaluate

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"phishmark/models"
	"phishmark/models/corpus"
	"phishmark/scoring"
)

func outcome(phish bool, p float64) Outcome {
	v := scoring.Verdict{Probability: p, Score: int(100 * p), Level: scoring.Low}
	if p >= 0.8 {
		v.Level = scoring.High
	} else if p >= 0.5 {
		v.Level = scoring.Medium
	}
	return Outcome{Example: corpus.Example{Phish: phish, Source: "all"}, Verdict: v}
}

// sample has four phishing and six legitimate messages, with one tie.
func sample() (outcomes []Outcome) {
	for i, p := range []float64{0.95, 0.85, 0.65, 0.25, 0.85, 0.55, 0.15, 0.05, 0.05, 0.05} {
		outcomes = append(outcomes, outcome(i < 4, p))
		outcomes[i].Latency = time.Duration(i+1) * time.Millisecond
	}
	return outcomes
}

func TestFigures(t *testing.T) {
	outcomes := sample()
	outcomes[0].Verdict.Reasons = []scoring.Reason{{Code: "URGENCY"}}
	outcomes[0].Cues, outcomes[0].Verdict.Cues = &scoring.Cues{Link: true}, scoring.Cues{Link: true}
	outcomes[1].Cues = &scoring.Cues{Link: true}
	outcomes[4].Source = "shop"
	r := Measure(outcomes)
	var urgency CodeRate
	for _, c := range r.Codes {
		if c.Code == "URGENCY" {
			urgency = c
		}
	}
	for name, c := range map[string]struct {
		got  *Estimate
		want float64
	}{
		"accuracy":         {r.Medium.Accuracy, 0.7},
		"false positives":  {r.Medium.FalsePositiveRate, 2.0 / 6},
		"precision":        {r.Medium.Phish.Precision, 3.0 / 5},
		"recall":           {r.Medium.Phish.Recall, 3.0 / 4},
		"F1":               {r.Medium.Phish.F1, 6.0 / 9},
		"legit precision":  {r.Medium.Legit.Precision, 4.0 / 5},
		"legit recall":     {r.Medium.Legit.Recall, 4.0 / 6},
		"recall at high":   {r.High.Phish.Recall, 0.5},
		"AUC":              {r.AUC, (6 + 5.5 + 5 + 4) / 24},
		"recall at 1%":     {r.RecallAt1, 0.25},
		"calibration":      {r.CalibrationError, (0.05 + 0.7 + 0.35 + 0.55 + 0.75 + 0.15 + 0.15) / 10},
		"median latency":   {&r.Latency.P50, 5},
		"one source":       {r.Slices[0].Slices[0].Medium.FalsePositiveRate, 1.0 / 5},
		"another source":   {r.Slices[0].Slices[1].High.FalsePositiveRate, 1},
		"code on phishing": {urgency.Phish, 0.25},
		"code on legit":    {urgency.Legit, 0},
		"cue recall":       {r.Cues[0].Recall, 0.5},
		"cue precision":    {r.Cues[0].Precision, 1},
	} {
		if c.got == nil || math.Abs(c.got.Value-c.want) > 1e-9 || c.got.Low > c.got.Value || c.got.High < c.got.Value {
			t.Errorf("%s is %+v, want %g", name, c.got, c.want)
		}
	}
	if len(r.FalseAlarms) != 2 || r.FalseAlarms[0].Score != 85 || len(r.Misses) != 1 {
		t.Errorf("false alarms %+v, misses %+v", r.FalseAlarms, r.Misses)
	}
	if !reflect.DeepEqual(r, Measure(outcomes)) {
		t.Error("a second report differs")
	}
}

func TestWilsonInterval(t *testing.T) {
	if e := proportion(0, 100); e.Low != 0 || math.Abs(e.High-0.0370) > 1e-4 {
		t.Errorf("0 of 100: %+v", e)
	}
	if e := proportion(50, 100); math.Abs(e.Low-0.4038) > 1e-4 || math.Abs(e.High-0.5962) > 1e-4 {
		t.Errorf("50 of 100: %+v", e)
	}
}

// The larger of two uniform numbers beats a third two times in three.
func TestAUCIntervalCoversTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	covered := 0
	for range 100 {
		var outcomes []Outcome
		for range 50 {
			outcomes = append(outcomes, outcome(false, random.Float64()), outcome(true, max(random.Float64(), random.Float64())))
		}
		e := rank(outcomes).bootstrap(ranking.auc)[0]
		covered += count(e.Low <= 2.0/3 && 2.0/3 <= e.High && e.High-e.Low < 0.3)
	}
	if covered < 88 {
		t.Errorf("%d of 100 intervals were narrow and held the true AUC", covered)
	}
}

func written(t *testing.T, r Report) (text, js, html string) {
	t.Helper()
	var a, b, c bytes.Buffer
	if err := errors.Join(r.WriteText(&a), r.WriteJSON(&b), r.WriteHTML(&c), WriteComparison(io.Discard, r, r)); err != nil {
		t.Fatal(err)
	}
	return a.String(), b.String(), c.String()
}

func TestMailOfOneLabelOrNone(t *testing.T) {
	for _, outcomes := range [][]Outcome{nil, sample()[:4], sample()[4:]} {
		text, js, html := written(t, Measure(outcomes))
		if strings.Contains(text+html, "NaN") || !strings.Contains(js, `"auc":null`) || !json.Valid([]byte(js)) {
			t.Errorf("%d outcomes:\n%s\n%s", len(outcomes), text, js)
		}
	}
}

func TestMailTextStaysInert(t *testing.T) {
	const hostile = "<script>\x1b[2J\u009b\u202e\r"
	outcomes := sample()
	o := &outcomes[4]
	o.Path, o.Source, o.Theme, o.Evidence.Text = hostile, hostile, hostile, hostile+"\nthe body"
	o.Verdict.Reasons = []scoring.Reason{{Code: "WORDING", Text: hostile, Phrases: []string{hostile}}}
	text, js, html := written(t, Measure(outcomes))
	if all := text + js + html; strings.ContainsAny(all, "\x1b\u009b\u202e\r") || strings.Contains(all, "the body") {
		t.Error("a control character or the body was written")
	}
	if strings.Contains(html, "<script") || !strings.Contains(html, "&lt;script&gt;") || strings.Count(html, "<svg") != 3 {
		t.Errorf("page:\n%s", html)
	}
	if o.Verdict.Reasons[0].Phrases[0] != hostile {
		t.Error("the outcome was changed")
	}
}

// An export of a message must be measured as the message itself would be.
func TestEvidenceScoresAsItsMessage(t *testing.T) {
	m, err := models.Load("")
	if err != nil {
		t.Fatal(err)
	}
	scorer, err := scoring.New(m, scoring.Site{})
	if err != nil {
		t.Fatal(err)
	}
	paths := []string{"phish=../../testdata/cases"}
	outcomes, err := Run(t.Context(), scorer, paths, corpus.Options{})
	if err != nil {
		t.Fatal(err)
	}
	examples, err := corpus.Load(t.Context(), scorer, paths, corpus.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, o := range outcomes {
		v := Rejudge(scorer, examples[i]).Verdict
		if math.Abs(v.Probability-o.Verdict.Probability) > 2e-4 || len(v.Reasons) != len(o.Verdict.Reasons) || o.Latency <= 0 {
			t.Errorf("%s, in %s: the message gives %+v, its evidence %+v", o.Path, o.Latency, o.Verdict, v)
		}
	}
}

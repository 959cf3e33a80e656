package scoring

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"phishmark/scoring/message"
	"phishmark/scoring/model"
	"phishmark/scoring/wording"
)

// Judge weighs a reading together with its authentication results.
func (s *Scorer) Judge(r *Reading, auth Auth) Verdict {
	f := &facts{r, auth}
	signs := f.detect()
	text := r.wording
	if f.excused(wordingCode) {
		text.Weight, text.Suspect = min(text.Weight, 0), false
	}
	if text.Suspect {
		signs = append(signs, fired{&wordingSignal, finding{grades: []string{""}, phrases: text.Phrases}})
	}

	logOdds := s.model.Bias + text.Weight
	weighed := make([]weighedSign, len(signs))
	for i, sign := range signs {
		weighed[i] = weighedSign{sign, text.Weight}
		if sign.Code != wordingCode {
			weighed[i].weight = s.weigh(sign)
			logOdds += weighed[i].weight
		}
	}
	// Mail built to exhaust a filter must not come out looking safe.
	if floor := model.Logit(min(float64(s.site.medium), 99.9) / 100); r.limit == message.Structural && logOdds < floor {
		if i := slices.IndexFunc(signs, func(sign fired) bool { return sign.Code == partialScan }); i >= 0 {
			weighed[i].weight += floor - logOdds
			logOdds = floor
		}
	}
	slices.SortStableFunc(weighed, func(a, b weighedSign) int { return cmp.Compare(b.weight, a.weight) })

	v := s.Grade(logOdds)
	v.Cues = f.cues()
	v.SignalCount = v.Cues.count()
	v.Reasons = make([]Reason, len(weighed))
	for i, w := range weighed {
		v.Reasons[i] = Reason{Code: w.Code, Weight: round(w.weight, 100), Text: w.sentence(nil), Phrases: tidy(w.phrases)}
	}
	if v.Level != Low {
		v.Summary = summarise(weighed, s.site.sentences)
	}
	return v
}

type weighedSign struct {
	fired
	weight float64
}

func (s *Scorer) weigh(sign fired) float64 {
	var sum float64
	for _, grade := range sign.grades {
		sum += s.model.Weight(sign.Mark(grade), sign.Priors[grade])
	}
	return sum
}

// Grade returns the score and level that log-odds stand for.
func (s *Scorer) Grade(logOdds float64) Verdict {
	p := model.Sigmoid(logOdds)
	v := Verdict{Score: int(math.Round(100 * p)), Probability: round(p, 1e4), Level: Low, Model: s.ModelVersion()}
	switch {
	case v.Score >= s.site.high:
		v.Level = High
	case v.Score >= s.site.medium:
		v.Level = Medium
	}
	return v
}

func round(x, steps float64) float64 { return math.Round(x*steps) / steps }

// tidy copies phrases without their repeats.
func tidy(phrases []string) []string {
	var out []string
	for _, p := range phrases {
		if p = clip(p, 200); !slices.Contains(out, p) {
			out = append(out, strings.Clone(p))
		}
	}
	return out
}

func (f *facts) cues() Cues {
	return Cues{
		Link:            f.links.find(func(*link) bool { return true }) != nil,
		Attachment:      len(f.attached) > 0,
		GenericGreeting: f.says.Greeting != wording.NamedGreeting,
		Urgent:          f.has(wording.Urgency),
		ExternalSender:  f.external(),
		InfoRequest:     f.has(wording.InfoRequest),
	}
}

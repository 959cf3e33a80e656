package scoring

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"phishmark/scoring/model"
	"phishmark/scoring/wording"
)

// Judge weighs a reading together with its authentication results.
func (s *Scorer) Judge(r *Reading, auth Auth) Verdict {
	f := newFacts(r, auth)
	text := r.wording.Tempered(f.contained())
	if f.excused(wordingCode) {
		text.Weight, text.Suspect = min(text.Weight, 0), false
	}
	v := s.verdict(f.detect(), text)
	v.Cues = f.cues()
	v.SignalCount = v.Cues.count()
	return v
}

// JudgeEvidence weighs what was kept of a message. The verdict has no cues, and
// its sentences name no hosts.
func (s *Scorer) JudgeEvidence(e Evidence) Verdict {
	var signs []fired
	for _, mark := range e.Marks {
		code, grade, _ := strings.Cut(mark, "/")
		if last := len(signs) - 1; last >= 0 && signs[last].Code == Code(code) {
			signs[last].grades = append(signs[last].grades, grade)
		} else if signal, ok := Lookup(Code(code)); ok {
			signs = append(signs, fired{&signal, found(grade, "a site", "another")})
		}
	}
	return s.verdict(signs, s.model.Read(s.model.Text.Worst(e.Texts())).Tempered(e.Contained))
}

func (s *Scorer) verdict(signs []fired, text model.Reading) Verdict {
	logOdds := s.model.Bias + text.Weight
	weighed := make([]weighedSign, len(signs), len(signs)+1)
	for i, sign := range signs {
		weighed[i] = weighedSign{sign, s.weigh(sign)}
		logOdds += weighed[i].weight
	}
	if text.Suspect {
		weighed = append(weighed, weighedSign{fired{&wordingSignal, finding{grades: []string{""}, phrases: text.Phrases}}, text.Weight})
	}
	// Mail built to exhaust a filter must not come out looking safe.
	if i := slices.IndexFunc(signs, fired.structural); i >= 0 {
		lift := max(0, model.Logit(min(float64(s.site.medium), 99.9)/100)-logOdds)
		weighed[i].weight += lift
		logOdds += lift
	}
	slices.SortStableFunc(weighed, func(a, b weighedSign) int { return cmp.Compare(b.weight, a.weight) })

	v := s.grade(logOdds)
	v.Reasons = make([]Reason, len(weighed))
	for i, w := range weighed {
		v.Reasons[i] = Reason{Code: w.Code, Weight: round(w.weight, 100), Text: w.sentence(nil), Phrases: tidy(w.phrases)}
	}
	if v.Level != Low {
		v.Summary = summarise(weighed, s.site.sentences)
	}
	return v
}

func (sign fired) structural() bool { return sign.Code == partialScan && sign.grades[0] == "structure" }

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

// grade returns the score and level that log-odds stand for.
func (s *Scorer) grade(logOdds float64) Verdict {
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
		Urgent:          f.has(wording.Urgency, wording.Threat),
		ExternalSender:  f.external(),
		InfoRequest:     f.has(wording.InfoRequest),
	}
}

package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"phishmark/models/corpus"
	"phishmark/models/fit"
	"phishmark/scoring/model"
)

// sample is an example with its text ready for fitting.
type sample struct {
	corpus.Example
	texts []model.Text
	terms []model.Term // distinct, of its opening
}

// opening is how many words of a text are trained on. A lure comes first; the
// rest is filler or small print.
var opening = 400

func prepare(examples []corpus.Example, chars int) []sample {
	opening = int(knob("opening", 400))
	samples := make([]sample, len(examples))
	parallel(len(examples), func(i int) {
		s := sample{Example: examples[i], texts: examples[i].Evidence.Texts()}
		s.terms = distinctTerms(s.opening(), chars)
		samples[i] = s
	})
	return samples
}

func (s sample) opening() model.Text {
	t := s.texts[0]
	t.Words = t.Words[:min(len(t.Words), opening)]
	return t
}

// fitText fits a vectoriser and a classifier.
func fitText(samples []sample, opts Options) model.TextModel {
	t := model.TextModel{Vectoriser: vocabulary(samples, opts.Chars, int32(knob("mindf", 3)), int32(knob("minsrc", 2)))}
	data := fit.Data{Features: len(t.Terms)}
	random := rand.New(rand.NewPCG(opts.Seed, 0))
	for i, weight := range textWeights(samples) {
		s := samples[i]
		text := s.opening()
		spans := [][2]int{{0, len(text.Words)}}
		if len(text.Words) > model.PassageWords {
			if knob("first", 1) > 0 {
				spans = append(spans, [2]int{0, model.PassageWords})
			}
			if !s.Phish {
				text = s.texts[0]
				text.Words = text.Words[:min(len(text.Words), 2000)]
				for range int(knob("negs", 2)) {
					from := random.IntN(len(text.Words) - model.PassageWords + 1)
					spans = append(spans, [2]int{from, from + model.PassageWords})
				}
			}
		}
		e := t.Encode(text)
		for _, span := range spans {
			v := e.Vector(span[0], span[1])
			data.X = append(data.X, model.Vector{Index: slices.Clone(v.Index), Value: slices.Clone(v.Value)})
			data.Y = append(data.Y, s.Phish)
			data.Weight = append(data.Weight, weight/math.Pow(float64(len(spans)), knob("spanpow", 1)))
		}
		e.Release()
	}
	switch opts.Classifier {
	case Forest:
		t.Forest = fit.Forest(data, fit.ForestOptions{Trees: 60, MinLeaf: 5, Seed: opts.Seed})
	case SVM:
		t.Linear = fit.SVM(data, knob("c", 0.5))
	default:
		t.Linear = fit.Logistic(data, knob("c", 4))
	}
	return t
}

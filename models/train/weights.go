package train

import (
	"math"

	"phishmark/models/corpus"
)

// Knobs for experiments.
var K = map[string]float64{}

func knob(name string, def float64) float64 {
	if v, ok := K[name]; ok {
		return v
	}
	return def
}

// sourceWeights weighs examples so that no campaign or large collection drowns
// the rest: each counts as the square root of its size.
func sourceWeights(examples []sample) []float64 {
	type key struct {
		source string
		phish  bool
	}
	groups := map[int]float64{}
	for _, e := range examples {
		groups[e.Group]++
	}
	weights := make([]float64, len(examples))
	sources := map[key]float64{}
	for i, e := range examples {
		weights[i] = 1
		if e.Group != 0 {
			weights[i] = math.Pow(groups[e.Group], -knob("gpow", 0.5))
		}
		sources[key{e.Source, e.Phish}] += weights[i]
	}
	for i, e := range examples {
		weights[i] *= math.Pow(sources[key{e.Source, e.Phish}], -knob("spow", 0.5))
	}
	return weights
}

// textWeights weighs examples for the text classifier. Each language is pulled
// towards having both labels alike, or the language itself would be learnt.
func textWeights(examples []sample) []float64 {
	weights := sourceWeights(examples)
	for i, e := range examples {
		if !e.Phish && commercial(e.Example) {
			weights[i] *= knob("tcomm", 1)
		}
	}
	setPrior(examples, weights, 0.5)
	mass := map[string]*[2]float64{}
	for i, e := range examples {
		if mass[e.Language] == nil {
			mass[e.Language] = &[2]float64{}
		}
		mass[e.Language][label(e.Phish)] += weights[i]
	}
	for i, e := range examples {
		m := mass[e.Language]
		if other := m[label(!e.Phish)]; other > 0 {
			weights[i] *= math.Pow(min(max(other/m[label(e.Phish)], 1.0/16), 16), knob("lang", 0.5))
		}
	}
	setPrior(examples, weights, 0.5)
	return weights
}

// stackWeights weighs examples for combining text with signals. Mail with no
// sender cannot show the sender's signals, and would make them look rarer in
// honest mail than they are, so it counts for less.
func stackWeights(examples []sample, prior float64) []float64 {
	weights := sourceWeights(examples)
	for i, e := range examples {
		if e.Evidence.Sender == "" {
			weights[i] *= knob("nosender", 0.3)
		}
		if !e.Phish && commercial(e.Example) {
			weights[i] *= knob("scomm", 3)
		}
		if e.Phish && e.Kind == "real" {
			weights[i] *= knob("sreal", 1)
		}
	}
	setPrior(examples, weights, prior)
	return weights
}

func commercial(e corpus.Example) bool {
	switch e.Category {
	case "marketing", "transactional", "notification":
		return true
	}
	return false
}

// setPrior scales weights to a mean of 1, with prior as the share of phishing.
func setPrior(examples []sample, weights []float64, prior float64) {
	var mass [2]float64
	for i, e := range examples {
		mass[label(e.Phish)] += weights[i]
	}
	share := [2]float64{1 - prior, prior}
	for i, e := range examples {
		weights[i] *= share[label(e.Phish)] * float64(len(examples)) / mass[label(e.Phish)]
	}
}

func label(phish bool) int {
	if phish {
		return 1
	}
	return 0
}

package train

import (
	"math"

	"phishmark/models/corpus"
)

// How examples are weighed. These were chosen on mail held out by source.
const (
	// A campaign of n copies counts as n^0.5 messages, a source of n as n^0.3.
	groupShrink, sourceShrink = 0.5, 0.7

	// Real commercial mail is scarce, and is what filters wrongly flag.
	commercialText, commercialStack = 4, 3

	// Only mail with its true headers shows how often the sender's signals
	// fire. Mail with no sender would make them look rarer than they are.
	realPhishStack, noSenderStack = 2, 0.1

	// maxLanguageRatio bounds the imbalance of a language that is evened out.
	maxLanguageRatio = 16
)

// sourceWeights weighs examples so that no campaign or large collection drowns
// the rest.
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
			weights[i] = math.Pow(groups[e.Group], -groupShrink)
		}
		sources[key{e.Source, e.Phish}] += weights[i]
	}
	for i, e := range examples {
		weights[i] *= math.Pow(sources[key{e.Source, e.Phish}], -sourceShrink)
	}
	return weights
}

// textWeights weighs examples for the text classifier. Each language is pulled
// towards having both labels alike, or the language itself would be learnt.
func textWeights(examples []sample) []float64 {
	weights := sourceWeights(examples)
	for i, e := range examples {
		if !e.Phish && commercial(e.Example) {
			weights[i] *= commercialText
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
			weights[i] *= math.Sqrt(min(max(other/m[label(e.Phish)], 1.0/maxLanguageRatio), maxLanguageRatio))
		}
	}
	setPrior(examples, weights, 0.5)
	return weights
}

// stackWeights weighs examples for combining text with signals.
func stackWeights(examples []sample, prior float64) []float64 {
	weights := sourceWeights(examples)
	for i, e := range examples {
		if e.Evidence.Sender == "" {
			weights[i] *= noSenderStack
		}
		if !e.Phish && commercial(e.Example) {
			weights[i] *= commercialStack
		}
		if e.Phish && e.Kind == "real" {
			weights[i] *= realPhishStack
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

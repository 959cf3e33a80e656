package train

import (
	"maps"
	"math"
	"slices"

	"phishmark/models/fit"
	"phishmark/scoring"
	"phishmark/scoring/model"
)

// knots are the calibrated log-odds of the text at which its curve may bend.
// Below the first, more harmless wording earns nothing, since it is free to add.
var knots = []float64{-1, 0, 2, 4, 6}

const (
	// The curve starts at this slope, and keeps close to it: text from an
	// unknown source deserves less trust than it claims.
	curveSlope, curveStiffness = 0.7, 500

	// A mark's weight is drawn to its prior, and stays above a share of it.
	markStiffness, leastShare = 50, 0.6
)

// fitStack fits the curve and the signals' weights. margins are the samples'
// text margins, from a classifier that never saw them. No sign can get a
// negative weight, and the curve cannot fall.
func fitStack(samples []sample, margins []float64, prior float64) model.Parameters {
	n := len(samples)
	p := problem{offset: make([]float64, n), target: make([]float64, n), weight: stackWeights(samples, prior)}
	labels := make([]bool, n)
	for i, s := range samples {
		labels[i], p.target[i] = s.Phish, float64(label(s.Phish))
	}
	slope, intercept := fit.Platt(margins, labels, stackWeights(samples, 0.5))
	slope = max(slope, 0.01) // text that predicts nothing gets a flat curve

	// Column 0 is the bias, then come the curve's slopes, then the marks.
	columns := []column{{prior: model.Logit(prior), stiffness: 0.01, least: math.Inf(-1)}}
	for range knots[1:] {
		columns = append(columns, column{prior: curveSlope, stiffness: curveStiffness})
	}
	params := model.Parameters{Weights: map[string]float64{}}
	marks := map[string]int{}
	for _, mark := range allMarks() {
		params.Weights[mark.name] = mark.prior
		if !mark.fixed {
			marks[mark.name] = len(columns)
			columns = append(columns, column{prior: mark.prior, stiffness: markStiffness, least: mark.prior * leastShare})
		}
	}
	for i, s := range samples {
		columns[0].add(i, 1)
		x := slope*margins[i] + intercept
		for k := 1; k < len(knots); k++ {
			columns[k].add(i, model.Reading{Weight: along(x, knots[k-1], knots[k])}.Tempered(s.Evidence.Contained).Weight)
		}
		for _, mark := range s.Evidence.Marks {
			if j, ok := marks[mark]; ok {
				columns[j].add(i, 1)
			} else {
				p.offset[i] += params.Weights[mark]
			}
		}
	}

	weights := p.solve(columns)
	params.Bias = short(weights[0])
	for mark, j := range marks {
		params.Weights[mark] = short(weights[j])
	}
	for _, knot := range knots {
		var y float64
		for k := 1; k < len(knots); k++ {
			y += weights[k] * along(knot, knots[k-1], knots[k])
		}
		params.Curve.X = append(params.Curve.X, short((knot-intercept)/slope))
		params.Curve.Y = append(params.Curve.Y, short(y))
	}
	return params
}

// along returns how much of the way from 0 to x lies between lo and hi.
func along(x, lo, hi float64) float64 { return min(max(x, lo), hi) - min(max(0, lo), hi) }

func short(x float64) float64 { return math.Round(x*1e3) / 1e3 }

type markPrior struct {
	name  string
	prior float64
	fixed bool
}

// allMarks lists every grade of every signal, in a fixed order.
func allMarks() []markPrior {
	var marks []markPrior
	for _, s := range scoring.Signals() {
		for _, grade := range slices.Sorted(maps.Keys(s.Priors)) {
			marks = append(marks, markPrior{s.Mark(grade), s.Priors[grade], s.Fixed})
		}
	}
	return marks
}

// logOdds is what the scorer would give this evidence, whose text has margin.
func logOdds(p model.Parameters, e scoring.Evidence, margin float64) float64 {
	sum := p.Bias + model.Reading{Weight: p.Curve.At(margin)}.Tempered(e.Contained).Weight
	for _, mark := range e.Marks {
		sum += p.Weights[mark]
	}
	return sum
}

package train

import (
	"math"

	"phishmark/scoring/model"
)

// column is a feature of a logistic regression whose weight has a prior and a
// lower bound.
type column struct {
	rows   []int32
	values []float64

	prior     float64 // where the weight starts, and is pulled back to
	stiffness float64 // how hard: the precision of a normal prior
	least     float64
}

func (c *column) add(row int, value float64) {
	if value != 0 {
		c.rows, c.values = append(c.rows, int32(row)), append(c.values, value)
	}
}

// problem is a logistic regression on top of known log-odds.
type problem struct {
	offset []float64 // of each row
	target []float64 // its probability of being phishing
	weight []float64
}

// solve returns the columns' weights, by cyclic Newton steps on one weight at a
// time, which handle the bounds exactly.
func (p problem) solve(columns []column) []float64 {
	const maxRounds, maxStep, tolerance = 400, 1.0, 1e-4
	weights := make([]float64, len(columns))
	logOdds := append([]float64(nil), p.offset...)
	move := func(j int, step float64) {
		weights[j] += step
		for k, row := range columns[j].rows {
			logOdds[row] += step * columns[j].values[k]
		}
	}
	for j, c := range columns {
		move(j, c.prior)
	}
	for range maxRounds {
		var largest float64
		for j, c := range columns {
			slope, bend := c.stiffness*(weights[j]-c.prior), c.stiffness
			for k, row := range c.rows {
				q, x := model.Sigmoid(logOdds[row]), c.values[k]
				slope += p.weight[row] * (q - p.target[row]) * x
				bend += p.weight[row] * q * (1 - q) * x * x
			}
			step := max(min(-slope/bend, maxStep), -maxStep, c.least-weights[j])
			move(j, step)
			largest = max(largest, math.Abs(step))
		}
		if largest < tolerance {
			break
		}
	}
	return weights
}

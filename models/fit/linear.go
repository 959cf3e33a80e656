package fit

import (
	"math"
	"math/rand/v2"

	"phishmark/scoring/model"
)

// Logistic fits a logistic regression. It minimises |w|²/2 plus c times the
// weighted sum of log losses. As in LIBLINEAR, the bias is one of the weights.
func Logistic(d Data, c float64) *model.Linear { return descend(d, c, logisticStep) }

// SVM fits a linear support vector machine: as Logistic, with the squared
// hinge loss.
func SVM(d Data, c float64) *model.Linear { return descend(d, c, hingeStep) }

const (
	tolerance = 0.01 // the fit is done when no step moves its row's margin further
	maxPasses = 1000
)

// A step returns the best value of one row's dual variable alpha, given the
// row's signed margin, its squared length and the cost of its loss.
type step func(alpha, margin, length, cost float64) float64

// descend is dual coordinate descent (Hsieh et al., 2008). The weights are
// kept equal to the sum of the rows, each times its sign and its alpha.
func descend(d Data, c float64, best step) *model.Linear {
	rows := d.rows()
	alpha := make([]float64, len(d.X))
	length := make([]float64, len(d.X))
	for _, i := range rows {
		length[i] = 1 // the bias
		for _, v := range d.X[i].Value {
			length[i] += float64(v) * float64(v)
		}
	}
	weights := make([]float32, d.Features)
	var bias float64

	// update improves one row and returns how far its margin had to move.
	update := func(i int32) float64 {
		x, sign := d.X[i], -1.0
		if d.Y[i] {
			sign = 1
		}
		change := best(alpha[i], sign*(bias+dot(weights, x)), length[i], c*d.weight(int(i))) - alpha[i]
		moved := math.Abs(change) * length[i]
		if moved > tolerance/100 {
			alpha[i] += change
			bias += sign * change
			addScaled(weights, x, float32(sign*change))
		}
		return moved
	}

	// Most rows settle early. They are left out until the rest have settled
	// too, and only a pass over all rows can end the fit.
	random := rand.New(rand.NewPCG(1, 1))
	active := append([]int32(nil), rows...)
	for budget := maxPasses * len(rows); budget > 0; {
		budget -= len(active)
		whole := len(active) == len(rows)
		random.Shuffle(len(active), func(a, b int) { active[a], active[b] = active[b], active[a] })
		var furthest float64
		unsettled := active[:0]
		for _, i := range active {
			moved := update(i)
			furthest = max(furthest, moved)
			if moved > tolerance/100 {
				unsettled = append(unsettled, i)
			}
		}
		if whole && furthest < tolerance {
			break
		}
		active = unsettled
		if furthest < tolerance || len(active) < len(rows)/20 {
			active = append(active[:0], rows...)
		}
	}
	return &model.Linear{Bias: float32(bias), Weights: weights}
}

func hingeStep(alpha, margin, length, cost float64) float64 {
	ridge := 1 / (2 * cost)
	return max(0, alpha-(margin-1+ridge*alpha)/(length+ridge))
}

// logisticStep solves t + margin + length·(cost·sigmoid(t) - alpha) = 0 for t,
// the log-odds of the new alpha (Yu, Huang and Lin, 2011). The left side is
// convex below 0 and concave above, so Newton's method closes in on the root
// from one side if it starts between the root and 0.
func logisticStep(alpha, margin, length, cost float64) float64 {
	rest := margin - length*alpha
	scale := length * cost
	t := min(0, -rest) + max(0, -rest-scale)
	for range 100 {
		p := sigmoid(t)
		move := (t + rest + scale*p) / (1 + scale*p*(1-p))
		t -= move
		if math.Abs(move) < 1e-6 {
			break
		}
	}
	return cost * sigmoid(t)
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// dot keeps four sums, so that each addition need not wait for the last.
func dot(weights []float32, x model.Vector) float64 {
	index, value := x.Index, x.Value
	var a, b, c, d float32
	for ; len(index) >= 4 && len(value) >= 4; index, value = index[4:], value[4:] {
		a += weights[index[0]] * value[0]
		b += weights[index[1]] * value[1]
		c += weights[index[2]] * value[2]
		d += weights[index[3]] * value[3]
	}
	for i, feature := range index {
		a += weights[feature] * value[i]
	}
	return float64(a + b + c + d)
}

func addScaled(weights []float32, x model.Vector, scale float32) {
	value := x.Value[:len(x.Index)]
	for i, feature := range x.Index {
		weights[feature] += scale * value[i]
	}
}

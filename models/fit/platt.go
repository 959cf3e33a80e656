package fit

import "math"

// Platt fits sigmoid(slope·score + intercept) as the probability of phishing
// (Platt, 1999). The scores should come from rows that the classifier was not
// fitted to. The weights, which may be nil, set the prior.
func Platt(scores []float64, y []bool, weight []float64) (slope, intercept float64) {
	d := Data{Y: y, Weight: weight}
	targets := plattTargets(d)
	loss := func(slope, intercept float64) (sum float64) {
		for i, score := range scores {
			z := slope*score + intercept
			sum += d.weight(i) * (max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) - targets[i]*z)
		}
		return sum
	}

	// Newton's method, halving each step until it helps.
	const ridge = 1e-9 // keeps the Hessian invertible when all scores are equal
	current := loss(0, 0)
	for range 100 {
		var gs, gi, hsi float64
		hss, hii := ridge, ridge
		for i, score := range scores {
			p := sigmoid(slope*score + intercept)
			residual, curve := d.weight(i)*(p-targets[i]), d.weight(i)*p*(1-p)
			gs, gi = gs+residual*score, gi+residual
			hss, hsi, hii = hss+curve*score*score*(1+ridge), hsi+curve*score, hii+curve
		}
		det := hss*hii - hsi*hsi
		ds, di := (hii*gs-hsi*gi)/det, (hss*gi-hsi*gs)/det
		next := loss(slope-ds, intercept-di)
		for tries := 0; next >= current && tries < 20; tries++ {
			ds, di = ds/2, di/2
			next = loss(slope-ds, intercept-di)
		}
		if next >= current || math.IsNaN(next) {
			break
		}
		slope, intercept, current = slope-ds, intercept-di, next
	}
	return slope, intercept
}

// plattTargets pulls the labels in from 0 and 1, so that scores that separate
// a small sample perfectly still give a finite slope.
func plattTargets(d Data) []float64 {
	count := map[bool]float64{}
	for i, phish := range d.Y {
		if d.weight(i) > 0 {
			count[phish]++
		}
	}
	targets := make([]float64, len(d.Y))
	for i, phish := range d.Y {
		targets[i] = 1 / (count[phish] + 2)
		if phish {
			targets[i] = 1 - targets[i]
		}
	}
	return targets
}

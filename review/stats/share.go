// Package stats turns the store's daily totals into the dashboard's figures.
package stats

import "math"

// Share is a count out of a total.
type Share struct{ Hits, Total int64 }

// Value returns the share, or 0 if the total is 0.
func (s Share) Value() float64 {
	if s.Total == 0 {
		return 0
	}
	return float64(s.Hits) / float64(s.Total)
}

// Interval returns the 95% Wilson score interval, which holds up for small
// totals and for shares near 0 or 1.
func (s Share) Interval() (low, high float64) {
	if s.Total == 0 {
		return 0, 1
	}
	const z = 1.959964
	p, n := s.Value(), float64(s.Total)
	centre := p + z*z/(2*n)
	spread := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return max(0, (centre-spread)/scale), min(1, (centre+spread)/scale)
}

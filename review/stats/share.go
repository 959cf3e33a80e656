// Package stats turns the store's daily totals into the dashboard's figures.
package stats

import "phishmark/models/evaluate"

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
	e := evaluate.Wilson(s.Value(), float64(s.Total))
	return e.Low, e.High
}

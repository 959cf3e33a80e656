// Package fit trains classifiers on sparse vectors. The same input gives the
// same result, bit for bit, on any number of cores.
package fit

import "phishmark/scoring/model"

// Data is a training set.
type Data struct {
	X        []model.Vector
	Y        []bool    // true for phishing
	Weight   []float64 // of each row; nil weighs all as 1, and 0 leaves a row out
	Features int       // more than any index in X
}

func (d Data) weight(row int) float64 {
	if d.Weight == nil {
		return 1
	}
	return d.Weight[row]
}

// rows lists the rows that have any weight.
func (d Data) rows() []int32 {
	rows := make([]int32, 0, len(d.X))
	for i := range d.X {
		if d.weight(i) > 0 {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

package model

import "sync"

// Vector is a sparse feature vector. Its indices are distinct, in any order.
type Vector struct {
	Index []int32
	Value []float32
}

// Linear is a logistic regression or a linear SVM.
type Linear struct {
	Bias    float32
	Weights []float32
}

// Margin returns the signed distance from the decision boundary.
func (l *Linear) Margin(v Vector) float64 {
	sum := float64(l.Bias)
	for i, index := range v.Index {
		sum += float64(l.Weights[index]) * float64(v.Value[i])
	}
	return sum
}

// Node is a node of a decision tree. Its children come after it.
type Node struct {
	Feature     int32   // -1 at a leaf
	Threshold   float32 // values up to this go left
	Left, Right int32
	Share       float32 // the share of phishing among training mail that got here
}

// Forest is a random forest. The root of each tree is its first node.
type Forest struct {
	Trees [][]Node
}

// densePool holds vectors of zeros, since a tree tests thousands of features.
var densePool = sync.Pool{New: func() any { return new([]float32) }}

// Vote returns the trees' mean share of phishing. If credit is not nil, it is
// told how far each test on the way moved that mean.
func (f *Forest) Vote(v Vector, credit func(feature int32, change float64)) float64 {
	dense := densePool.Get().(*[]float32)
	defer densePool.Put(dense)
	values := *dense
	for i, index := range v.Index {
		if int(index) >= len(values) {
			values = append(values, make([]float32, int(index)+1-len(values))...)
		}
		values[index] = v.Value[i]
	}
	var sum float64
	for _, tree := range f.Trees {
		n := tree[0]
		for n.Feature >= 0 {
			next := tree[n.Right]
			var value float32
			if int(n.Feature) < len(values) {
				value = values[n.Feature]
			}
			if value <= n.Threshold {
				next = tree[n.Left]
			}
			if credit != nil {
				credit(n.Feature, float64(next.Share-n.Share)/float64(len(f.Trees)))
			}
			n = next
		}
		sum += float64(n.Share)
	}
	for _, index := range v.Index {
		values[index] = 0
	}
	*dense = values
	return sum / float64(len(f.Trees))
}

package corpus

import (
	"fmt"
	"slices"
	"time"
)

// By says what must stay together when mail is split.
type By string

// The ways to split.
const (
	ByGroup  By = "group"  // near-duplicates and campaigns stay together
	BySource By = "source" // whole sources are held out
	ByTime   By = "time"   // the newest mail of each label is held out
)

// splitShares are those of the training, validation and test sets.
var splitShares = []float64{0.70, 0.15, 0.15}

// Split divides examples about 70:15:15, with both labels in each part and no
// group in two. By source, a group that spans parts is kept only in the one
// that has most of it. By time, a group is as old as its first message, and
// undated groups are for training.
func Split(examples []Example, by By, seed uint64) (train, validation, test []Example, err error) {
	need, ok := map[By]string{ByGroup: "distinct messages", BySource: "sources", ByTime: "distinct dated messages"}[by]
	if !ok {
		return nil, nil, nil, fmt.Errorf("can't split by %q: use group, source or time", by)
	}
	partOf := assign(examples, splitShares, by, seed)
	parts := make([][]Example, len(splitShares))
	for _, members := range units(examples, ByGroup) {
		counts := make([]int, len(parts))
		for _, i := range members {
			counts[partOf[i]]++
		}
		home := slices.Index(counts, slices.Max(counts))
		for _, i := range members {
			if partOf[i] != home {
				partOf[i] = -1
			}
		}
	}
	for i, part := range partOf {
		if part >= 0 {
			parts[part] = append(parts[part], examples[i])
		}
	}
	for _, part := range parts {
		for class, name := range []string{"legitimate mail", "phishing"} {
			if !slices.ContainsFunc(part, func(e Example) bool { return e.class() == class }) {
				return nil, nil, nil, fmt.Errorf("too little %s to split by %s: it takes at least %d %s of each label", name, by, len(parts), need)
			}
		}
	}
	return parts[0], parts[1], parts[2], nil
}

// Folds returns the fold, from 0 to k-1, of each example. By group, each fold
// has a like share of every label and source. By source, a source's name stays
// whole, with both its labels, each fold has a like share of every label and
// category, and a group that spans sources may span folds. By time, later folds
// hold later mail. A fold is empty if there is too little to go round.
func Folds(examples []Example, k int, by By, seed uint64) []int {
	k = max(k, 1)
	return assign(examples, slices.Repeat([]float64{1 / float64(k)}, k), by, seed)
}

func assign(examples []Example, shares []float64, by By, seed uint64) []int {
	list := units(examples, by)
	var parts []int
	if by == ByTime {
		parts = chronological(examples, list, shares)
	} else {
		parts = balanced(examples, list, shares, by, seed)
	}
	partOf := make([]int, len(examples))
	for u, members := range list {
		for _, i := range members {
			partOf[i] = parts[u]
		}
	}
	return partOf
}

// units lists the sets of examples that must stay together.
func units(examples []Example, by By) [][]int {
	type key struct {
		source string
		group  int
	}
	var list [][]int
	index := map[key]int{}
	for i, e := range examples {
		k := key{group: e.Group}
		if by == BySource {
			k = key{source: e.Source}
		} else if e.Group == 0 {
			k.group = -1 - i
		}
		if _, ok := index[k]; !ok {
			index[k] = len(list)
			list = append(list, nil)
		}
		list[index[k]] = append(list[index[k]], i)
	}
	return list
}

func (e Example) class() int {
	if e.Phish {
		return 1
	}
	return 0
}

// chronological fills the parts from the last one back, with the newest units
// of each label.
func chronological(examples []Example, list [][]int, shares []float64) []int {
	first := make([]time.Time, len(list))
	var dated [2][]int
	var total [2]float64
	for u, members := range list {
		for _, i := range members {
			if t := examples[i].Time; !t.IsZero() && (first[u].IsZero() || t.Before(first[u])) {
				first[u] = t
			}
		}
		if class := examples[members[0]].class(); !first[u].IsZero() {
			dated[class] = append(dated[class], u)
			total[class] += float64(len(members))
		}
	}
	parts := make([]int, len(list))
	for class, order := range dated {
		slices.SortStableFunc(order, func(a, b int) int { return first[a].Compare(first[b]) })
		part, filled := len(shares)-1, 0.0
		for older, u := range slices.Backward(order) {
			parts[u] = part
			filled += float64(len(list[u]))
			if part > 0 && (filled+0.5 > shares[part]*total[class] || older <= part) {
				part, filled = part-1, 0
			}
		}
	}
	return parts
}

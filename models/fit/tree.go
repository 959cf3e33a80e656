package fit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"phishmark/scoring/model"
)

// grower grows one tree of a forest.
type grower struct {
	Data
	opts    ForestOptions
	columns *columns
	random  *rand.Rand

	nodes  []model.Node
	mass   []tally // of each row in the bootstrap sample
	nodeOf []int32 // the node that each row has reached; -1 outside the sample
	cells  []cell  // scratch
	found  []featureCell
}

// tally sums a set of rows.
type tally struct {
	rows          int
	weight, phish float64
}

func (t tally) plus(u tally) tally {
	return tally{t.rows + u.rows, t.weight + u.weight, t.phish + u.phish}
}

func (t tally) minus(u tally) tally {
	return tally{t.rows - u.rows, t.weight - u.weight, t.phish - u.phish}
}

// impurity is proportional to the Gini impurity times the weight.
func (t tally) impurity() float64 { return t.phish * (t.weight - t.phish) / t.weight }

// split is the best division of a node found so far.
type split struct {
	total     tally
	feature   int32 // -1 until there is one
	threshold float32
	impurity  float64
	cells     []cell // the node's non-zero values of feature
}

type featureCell struct {
	feature int32
	cell
}

func (g *grower) tree(rows []int32) []model.Node {
	if len(rows) == 0 {
		return []model.Node{{Feature: -1}}
	}
	g.mass = make([]tally, len(g.X))
	g.nodeOf = slices.Repeat([]int32{-1}, len(g.X))
	for range rows {
		row := rows[g.random.IntN(len(rows))]
		m := &g.mass[row]
		m.rows, m.weight = 1, m.weight+g.weight(int(row))
		if g.Y[row] {
			m.phish = m.weight
		}
	}
	g.grow(slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return g.mass[row].rows == 0 }), 0)
	return g.nodes
}

// grow adds the subtree for rows, which it reorders, and returns its root.
func (g *grower) grow(rows []int32, depth int) int32 {
	id := int32(len(g.nodes))
	best := split{feature: -1, impurity: math.Inf(1)}
	mixed := false
	for _, row := range rows {
		g.nodeOf[row] = id
		best.total = best.total.plus(g.mass[row])
		mixed = mixed || g.Y[row] != g.Y[rows[0]]
	}
	g.nodes = append(g.nodes, model.Node{Feature: -1, Share: float32(best.total.phish / best.total.weight)})
	if !mixed || len(rows) < 2*g.opts.MinLeaf || g.opts.MaxDepth > 0 && depth == g.opts.MaxDepth {
		return id
	}
	g.search(id, rows, &best)
	if best.feature < 0 {
		return id
	}
	cut := g.partition(id, rows, &best)
	left := g.grow(rows[:cut], depth+1)
	right := g.grow(rows[cut:], depth+1)
	n := &g.nodes[id]
	n.Feature, n.Threshold, n.Left, n.Right = best.feature, best.threshold, left, right
	return id
}

// search tries a random sample of the features. In sparse data none of them
// may vary within the node, and then it tries larger samples, up to all.
func (g *grower) search(id int32, rows []int32, best *split) {
	used := len(g.columns.used)
	for sample := max(1, int(math.Sqrt(float64(used)))); best.feature < 0; sample *= 2 {
		if sample >= used {
			g.searchRows(rows, 1, best)
			return
		}
		// Reading a column costs its cells and a cache miss. Reading the rows
		// costs their cells, which are fewer once the node is small.
		const missCost = 30
		if len(rows)*len(g.columns.cells)/len(g.X) < sample*(missCost+len(g.columns.cells)/used) && used > 1000 {
			g.searchRows(rows, float64(sample)/float64(used), best)
		} else {
			g.searchColumns(id, sample, best)
		}
	}
}

func (g *grower) searchColumns(id int32, sample int, best *split) {
	for range sample {
		feature := g.columns.used[g.random.IntN(len(g.columns.used))]
		cells := g.cells[:0]
		for _, c := range g.columns.of(feature) {
			if g.nodeOf[c.row] == id {
				cells = append(cells, c)
			}
		}
		g.cells = cells
		g.try(feature, cells, best)
	}
}

// searchRows tries a share of the features, picked by a random hash function.
func (g *grower) searchRows(rows []int32, share float64, best *split) {
	multiplier, offset, below := g.random.Uint64()|1, g.random.Uint64(), uint64(share*(1<<32))
	found := g.found[:0]
	for _, row := range rows {
		x := g.X[row]
		for i, feature := range x.Index {
			if (uint64(feature)*multiplier+offset)>>32 < below && x.Value[i] != 0 {
				found = append(found, featureCell{feature, cell{row, x.Value[i]}})
			}
		}
	}
	g.found = found
	slices.SortFunc(found, func(a, b featureCell) int {
		if a.feature != b.feature {
			return cmp.Compare(a.feature, b.feature)
		}
		return byValue(a.cell, b.cell)
	})
	g.cells = g.cells[:0]
	for i, f := range found {
		g.cells = append(g.cells, f.cell)
		if i+1 == len(found) || found[i+1].feature != f.feature {
			g.try(f.feature, g.cells, best)
			g.cells = g.cells[:0]
		}
	}
}

// try weighs every threshold of one feature, given its non-zero cells in the
// node in rising order.
func (g *grower) try(feature int32, cells []cell, best *split) {
	zeros := best.total
	for _, c := range cells {
		zeros = zeros.minus(g.mass[c.row])
	}
	var left tally
	var last float32
	improved := false
	pass := func(value float32, rows tally) {
		right := best.total.minus(left)
		if value > last && min(left.rows, right.rows) >= g.opts.MinLeaf {
			if impurity := left.impurity() + right.impurity(); impurity < best.impurity {
				best.feature, best.threshold, best.impurity = feature, between(last, value), impurity
				improved = true
			}
		}
		left, last = left.plus(rows), value
	}
	for _, c := range cells {
		if c.value > 0 && zeros.rows > 0 {
			pass(0, zeros)
			zeros = tally{}
		}
		pass(c.value, g.mass[c.row])
	}
	if zeros.rows > 0 {
		pass(0, zeros)
	}
	if improved {
		best.cells = append(best.cells[:0], cells...)
	}
}

// between returns a threshold that low is within and high is past.
func between(low, high float32) float32 {
	if middle := low/2 + high/2; middle < high {
		return middle
	}
	return low
}

// partition moves the rows that go left to the front, and counts them.
func (g *grower) partition(id int32, rows []int32, s *split) int {
	zeroGoesLeft := s.threshold >= 0
	for _, c := range s.cells {
		if (c.value <= s.threshold) != zeroGoesLeft {
			g.nodeOf[c.row] = -1 // until its child node claims it
		}
	}
	cut := 0
	for i, row := range rows {
		if (g.nodeOf[row] == id) == zeroGoesLeft {
			rows[cut], rows[i] = row, rows[cut]
			cut++
		}
	}
	return cut
}

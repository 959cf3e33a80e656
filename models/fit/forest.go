package fit

import (
	"cmp"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"phishmark/scoring/model"
)

// ForestOptions shape a random forest. The zero value gives scikit-learn's
// defaults: 100 trees, each grown until its leaves are pure.
type ForestOptions struct {
	Trees    int
	MaxDepth int // 0 means no limit
	MinLeaf  int // the fewest distinct rows in a leaf
	Seed     uint64
}

// Forest fits a random forest (Breiman, 2001) on all cores. Each tree sees a
// bootstrap sample, and each split is the best by Gini impurity among the
// square root of the features in use.
func Forest(d Data, opts ForestOptions) *model.Forest {
	if opts.Trees <= 0 {
		opts.Trees = 100
	}
	opts.MinLeaf = max(opts.MinLeaf, 1)
	rows := d.rows()
	columns := newColumns(d, rows)
	forest := &model.Forest{Trees: make([][]model.Node, opts.Trees)}
	inParallel(opts.Trees, func(i int) {
		g := grower{Data: d, opts: opts, columns: columns, random: rand.New(rand.NewPCG(opts.Seed, uint64(i)))}
		forest.Trees[i] = g.tree(rows)
	})
	return forest
}

func inParallel(n int, job func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { job(i); return nil })
	}
	_ = group.Wait() // the jobs return no errors
}

// cell is a value in one feature's column.
type cell struct {
	row   int32
	value float32
}

func byValue(a, b cell) int {
	switch {
	case a.value < b.value:
		return -1
	case a.value > b.value:
		return 1
	}
	return cmp.Compare(a.row, b.row)
}

// columns is the data by feature: each one's non-zero cells, in rising order.
type columns struct {
	cells []cell
	start []int   // of each feature in cells
	used  []int32 // the features that have any
}

func newColumns(d Data, rows []int32) *columns {
	c := &columns{start: make([]int, d.Features+1)}
	each := func(visit func(feature int32, at cell)) {
		for _, row := range rows {
			for i, feature := range d.X[row].Index {
				if value := d.X[row].Value[i]; value != 0 {
					visit(feature, cell{row, value})
				}
			}
		}
	}
	each(func(feature int32, _ cell) { c.start[feature+1]++ })
	for feature := range d.Features {
		if c.start[feature+1] > 0 {
			c.used = append(c.used, int32(feature))
		}
		c.start[feature+1] += c.start[feature]
	}
	c.cells = make([]cell, c.start[d.Features])
	next := slices.Clone(c.start)
	each(func(feature int32, at cell) {
		c.cells[next[feature]] = at
		next[feature]++
	})
	const batches = 64
	inParallel(batches, func(batch int) {
		for _, feature := range c.used[len(c.used)*batch/batches : len(c.used)*(batch+1)/batches] {
			slices.SortFunc(c.of(feature), byValue)
		}
	})
	return c
}

func (c *columns) of(feature int32) []cell { return c.cells[c.start[feature]:c.start[feature+1]] }

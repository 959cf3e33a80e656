package corpus

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// A stratum is a kind of mail that each part should have its share of. The
// first two are the labels; the rest divide a label by source or category.
type stratum struct {
	total  float64
	placed []float64 // in each part
}

// labelPriority makes the balance of labels outweigh that of finer strata.
const labelPriority = 4

// portion is how much of a unit is in one stratum.
type portion struct {
	stratum int
	count   float64
}

// balanced returns a part for each unit. It deals them out, roughly from the
// largest down, each to the part that has least of its share of their strata.
func balanced(examples []Example, list [][]int, shares []float64, by By, seed uint64) []int {
	strata, portions := stratify(examples, list, by)
	for i := range strata {
		strata[i].placed = make([]float64, len(shares))
	}
	var waiting [2]int // units yet to be dealt that have each label
	random := rand.New(rand.NewPCG(seed, 0))
	order, size := make([]int, len(list)), make([]float64, len(list))
	for u := range list {
		order[u], size[u] = u, float64(len(list[u]))*(1+random.Float64())
		for _, p := range portions[u] {
			if p.stratum < len(waiting) {
				waiting[p.stratum]++
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(size[b], size[a]) })

	parts := make([]int, len(list))
	for _, u := range order {
		least := math.Inf(1)
		for part, share := range shares {
			var cost float64
			for _, p := range portions[u] {
				s := strata[p.stratum]
				growth := p.count * (2*s.placed[part] + p.count) / (share * s.total * s.total)
				if p.stratum < len(waiting) {
					growth *= labelPriority
					// The last units of a label must go to the parts that lack it.
					if s.placed[part] > 0 && waiting[p.stratum] <= s.emptyParts() {
						growth += 1e6
					}
				}
				cost += growth
			}
			if cost < least {
				parts[u], least = part, cost
			}
		}
		for _, p := range portions[u] {
			strata[p.stratum].placed[parts[u]] += p.count
			if p.stratum < len(waiting) {
				waiting[p.stratum]--
			}
		}
	}
	return parts
}

func (s stratum) emptyParts() (n int) {
	for _, count := range s.placed {
		if count == 0 {
			n++
		}
	}
	return n
}

// stratify returns the strata, and each unit's portions of them.
func stratify(examples []Example, list [][]int, by By) ([]stratum, [][]portion) {
	type key struct {
		phish bool
		name  string
	}
	strata := make([]stratum, 2)
	index := map[key]int{}
	portions := make([][]portion, len(list))
	for u, members := range list {
		for _, i := range members {
			e := examples[i]
			k := key{e.Phish, e.Source}
			if by == BySource {
				k.name = e.Category
			}
			if _, ok := index[k]; !ok {
				index[k] = len(strata)
				strata = append(strata, stratum{})
			}
			for _, s := range []int{e.class(), index[k]} {
				strata[s].total++
				at := slices.IndexFunc(portions[u], func(p portion) bool { return p.stratum == s })
				if at < 0 {
					at, portions[u] = len(portions[u]), append(portions[u], portion{stratum: s})
				}
				portions[u][at].count++
			}
		}
	}
	return strata, portions
}

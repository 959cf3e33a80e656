package model

import (
	"math"
	"math/bits"
	"sync"
)

// Vectoriser turns text into TF-IDF vectors over a fixed vocabulary.
type Vectoriser struct {
	Chars int // length of character n-grams, or 0 for none
	Terms []Term
	IDF   []float32

	slots []slot // open addressing, at most half full
	shift int
	pool  *sync.Pool
}

type slot struct {
	term  Term
	index int32
}

// NewVectoriser returns a vectoriser for distinct terms and their weights.
func NewVectoriser(terms []Term, idf []float32, chars int) *Vectoriser {
	size := bits.Len(uint(len(terms))) + 1
	v := &Vectoriser{Chars: chars, Terms: terms, IDF: idf, slots: make([]slot, 1<<size), shift: 32 - size}
	v.pool = &sync.Pool{New: func() any { return &Encoded{v: v, seen: make([]uint16, len(terms))} }}
	for i, term := range terms {
		*v.slot(term) = slot{term, int32(i)}
	}
	return v
}

func (v *Vectoriser) slot(term Term) *slot {
	for at := int(term >> v.shift); ; at = (at + 1) & (len(v.slots) - 1) {
		if s := &v.slots[at]; s.term == term || s.term == 0 {
			return s
		}
	}
}

// Encoded is a text whose terms have been looked up.
type Encoded struct {
	v       *Vectoriser
	terms   []Term
	fetched int32   // keeps the compiler from dropping the fetches
	index   []int32 // of each known term, in order
	start   []int32 // where each word's terms start in index, and where the last end

	seen   []uint16 // the last round in which each term was met
	round  uint16
	vector Vector
}

// Encode looks up the terms of t. Call Release when done with the result.
func (v *Vectoriser) Encode(t Text) *Encoded {
	e := v.pool.Get().(*Encoded)
	e.terms, e.start = e.terms[:0], e.start[:0]
	for i := range t.Words {
		e.terms = t.AppendTerms(e.terms, i, v.Chars)
		e.start = append(e.start, int32(len(e.terms)))
	}
	// The table is larger than the processor's cache. A loop with no branches
	// fetches many slots at once, which makes the real lookups quick.
	for _, term := range e.terms {
		e.fetched += v.slots[term>>v.shift].index
	}
	e.index = e.index[:0]
	var from int32
	for i, to := range e.start {
		e.start[i] = int32(len(e.index))
		for _, term := range e.terms[from:to] {
			if s := v.slot(term); s.term != 0 {
				e.index = append(e.index, s.index)
			}
		}
		from = to
	}
	e.start = append(e.start, int32(len(e.index)))
	return e
}

// Release gives e back for reuse.
func (e *Encoded) Release() {
	const mostKept = 1 << 16 // terms; one huge message must not pin its memory
	if len(e.terms) <= mostKept {
		e.v.pool.Put(e)
	}
}

// damping is added to every vector's squared length, so that a text with only a
// few known terms cannot get an extreme margin from them.
const damping = 200.0

// Vector returns the vector of words from to to-1, valid until the next call.
// A term counts once however often it occurs, so repeating one gains nothing.
func (e *Encoded) Vector(from, to int) Vector {
	e.nextRound()
	index, value := e.vector.Index[:0], e.vector.Value[:0]
	squares := damping
	for _, i := range e.index[e.start[from]:e.start[to]] {
		if e.first(i) {
			idf := e.v.IDF[i]
			index, value = append(index, i), append(value, idf)
			squares += float64(idf) * float64(idf)
		}
	}
	scale := float32(1 / math.Sqrt(squares))
	for i := range value {
		value[i] *= scale
	}
	e.vector = Vector{index, value}
	return e.vector
}

func (e *Encoded) nextRound() {
	if e.round++; e.round == 0 {
		clear(e.seen)
		e.round = 1
	}
}

// first reports whether this round has not met a term before.
func (e *Encoded) first(index int32) bool {
	met := e.seen[index] == e.round
	e.seen[index] = e.round
	return !met
}

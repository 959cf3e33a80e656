package store

import (
	"database/sql"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// bitmap is a set of places in a segment.
type bitmap [segmentSize / 64]uint64

func (b *bitmap) add(place int)      { b[place/64] |= 1 << (place % 64) }
func (b *bitmap) has(place int) bool { return b[place/64]&(1<<(place%64)) != 0 }

// placesOf returns the places that an encoded list gives for one term.
func placesOf(want term, list []byte) (places bitmap) {
	for p := range decodePostings(list) {
		if p.term() > want {
			break
		}
		if p.term() == want {
			places.add(p.place())
		}
	}
	return places
}

// idSet is a set of message ids, by segment.
type idSet map[int64]*bitmap

func (s idSet) add(segment int64, place int) {
	if s[segment] == nil {
		s[segment] = new(bitmap)
	}
	s[segment].add(place)
}

func (s idSet) len() (n int) {
	for _, places := range s {
		for _, word := range places {
			n += bits.OnesCount64(word)
		}
	}
	return n
}

// newest returns up to limit ids below before, highest first.
func (s idSet) newest(before int64, limit int) []int64 {
	var ids []int64
	for _, segment := range slices.Backward(slices.Sorted(maps.Keys(s))) {
		places := s[segment]
		for place := segmentSize - 1; place >= 0 && len(ids) < limit; place-- {
			id := segment*segmentSize + int64(place)
			if id < before && places.has(place) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func (s idSet) all() []int64 { return s.newest(math.MaxInt64, math.MaxInt) }

// match returns the messages that have every one of terms.
func (t *tx) match(terms ...term) (idSet, error) {
	found, err := t.matchSealed(terms)
	if err != nil {
		return nil, err
	}
	last, err := t.lastMessage()
	if err != nil {
		return nil, err
	}
	open := openSegment(last)
	return found, t.scanSegment(open, func(id int64, has []term) {
		if !slices.ContainsFunc(terms, func(want term) bool { return !slices.Contains(has, want) }) {
			found.add(open, int(id%segmentSize))
		}
	})
}

func (t *tx) matchSealed(terms []term) (idSet, error) {
	var (
		found   idSet // nil before the first term
		segment int64
		list    sql.RawBytes
	)
	for _, want := range terms {
		narrowed := idSet{}
		err := t.each(func(rows *sql.Rows) error {
			if err := rows.Scan(&segment, &list); err != nil {
				return err
			}
			earlier := found[segment]
			if found != nil && earlier == nil {
				return nil
			}
			has := placesOf(want, list)
			for i := 0; earlier != nil && i < len(has); i++ {
				has[i] &= earlier[i]
			}
			if has != (bitmap{}) {
				narrowed[segment] = new(has)
			}
			return nil
		}, `SELECT segment, list FROM postings WHERE bucket = $1`, want.bucket())
		if err != nil || len(narrowed) == 0 {
			return narrowed, err
		}
		found = narrowed
	}
	return found, nil
}

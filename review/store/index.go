package store

import (
	"database/sql"
	"encoding/binary"
	"iter"
	"slices"

	"phishmark/scoring"
)

// The search index.
//
// The two databases share no full-text search, and a row for each word would
// cost more than scoring the message did. So ids are cut into segments, and
// when a segment is full its terms are sorted and written once, as a few
// hundred rows. A search reads one row of each full segment for each term, and
// scans the one segment that is still open.
const (
	segmentBits = 12
	segmentSize = 1 << segmentBits
	bucketBits  = 8
)

// openSegment returns the segment that the id after last falls in.
func openSegment(last int64) int64 { return (last + 1) >> segmentBits }

// posting says that a message has a term: the term, then the message's place
// in its segment.
type posting uint64

func newPosting(t term, id int64) posting { return posting(t)<<segmentBits | posting(id%segmentSize) }
func (p posting) term() term              { return term(p >> segmentBits) }
func (p posting) place() int              { return int(p % segmentSize) }
func (t term) bucket() int64              { return int64(t >> (termBits - bucketBits)) }

// encodePostings writes sorted postings as differences, which for a common
// term take one byte a message.
func encodePostings(postings []posting) []byte {
	list := make([]byte, 0, 4*len(postings))
	var previous posting
	for _, p := range postings {
		list = binary.AppendUvarint(list, uint64(p-previous))
		previous = p
	}
	return list
}

func decodePostings(list []byte) iter.Seq[posting] {
	return func(yield func(posting) bool) {
		var p posting
		for rest := list; len(rest) > 0; {
			step, size := uint64(rest[0]), 1
			if step >= 0x80 {
				step, size = binary.Uvarint(rest)
			}
			if p += posting(step); size <= 0 || !yield(p) {
				return
			}
			rest = rest[size:]
		}
	}
}

// scanSegment calls f with the terms of each message in a segment.
func (t *tx) scanSegment(segment int64, f func(id int64, terms []term)) error {
	var (
		id           int64
		level, label string
		packed       sql.RawBytes
		terms        []term
	)
	return t.each(func(rows *sql.Rows) error {
		if err := rows.Scan(&id, &level, &label, &packed); err != nil {
			return err
		}
		terms = append(appendUnpacked(terms[:0], packed), statusTerms(scoring.Level(level), Label(label))...)
		f(id, terms)
		return nil
	}, `SELECT id, level, label, terms FROM messages WHERE id >= $1 AND id < $2`,
		segment*segmentSize, (segment+1)*segmentSize)
}

// seal writes the index of a segment that has just filled.
func (t *tx) seal(segment int64) error {
	var buckets [1 << bucketBits][]posting
	err := t.scanSegment(segment, func(id int64, terms []term) {
		for _, term := range terms {
			buckets[term.bucket()] = append(buckets[term.bucket()], newPosting(term, id))
		}
	})
	if err != nil {
		return err
	}
	var rows [][]any
	for bucket, postings := range buckets {
		if len(postings) > 0 {
			slices.Sort(postings)
			rows = append(rows, []any{int64(bucket), segment, encodePostings(postings)})
		}
	}
	return t.putPostings(rows)
}

func (t *tx) putPostings(rows [][]any) error {
	return t.insert(`INSERT INTO postings (bucket, segment, list)`,
		`ON CONFLICT (bucket, segment) DO UPDATE SET list = excluded.list`, rows)
}

// indexEdit gathers changes to the index, by segment and bucket: true to add a
// posting and false to remove it.
type indexEdit map[int64]map[int64]map[posting]bool

func (e indexEdit) set(id int64, terms []term, present bool) {
	segment := id >> segmentBits
	if e[segment] == nil {
		e[segment] = map[int64]map[posting]bool{}
	}
	for _, term := range terms {
		if e[segment][term.bucket()] == nil {
			e[segment][term.bucket()] = map[posting]bool{}
		}
		e[segment][term.bucket()][newPosting(term, id)] = present
	}
}

func (t *tx) editIndex(edit indexEdit) error {
	last, err := t.lastMessage()
	if err != nil {
		return err
	}
	delete(edit, openSegment(last)) // it has no index yet
	for segment, buckets := range edit {
		if err := t.editSegment(segment, buckets); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) editSegment(segment int64, edits map[int64]map[posting]bool) error {
	var buckets []int64
	for bucket := range edits {
		buckets = append(buckets, bucket)
	}
	lists := map[int64][]posting{}
	err := t.each(func(rows *sql.Rows) error {
		var bucket int64
		var list sql.RawBytes
		err := rows.Scan(&bucket, &list)
		lists[bucket] = slices.Collect(decodePostings(list))
		return err
	}, `SELECT bucket, list FROM postings WHERE segment = $1 AND bucket IN `+idList(buckets), segment)
	if err != nil {
		return err
	}

	var rows [][]any
	for bucket, changes := range edits {
		postings := slices.DeleteFunc(lists[bucket], func(p posting) bool {
			_, changed := changes[p]
			return changed
		})
		for p, present := range changes {
			if present {
				postings = append(postings, p)
			}
		}
		slices.Sort(postings)
		if len(postings) > 0 {
			rows = append(rows, []any{bucket, segment, encodePostings(postings)})
		} else if err := t.exec(`DELETE FROM postings WHERE bucket = $1 AND segment = $2`, bucket, segment); err != nil {
			return err
		}
	}
	return t.putPostings(rows)
}

package store

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"phishmark/scoring"
)

// term is the hash of something a record can be found by. Terms are stored, so
// how they are made cannot change without a migration.
//
// With 52 bits, a search of a million records has about one chance in a
// hundred million of a false match.
type term uint64

const termBits = 64 - segmentBits

// kind keeps apart the terms of different fields, so that no word in a
// message can pass for a level or a status.
type kind uint64

const (
	anyKind kind = iota
	wordKind
	addressKind
	levelKind
	reasonKind
	sourceKind
	campaignKind
	statusKind
)

func (k kind) term(value string) term {
	return term(xxhash.Sum64String(value)>>(64-termBits) ^ uint64(k))
}

func addressTerm(address string) term {
	return addressKind.term(strings.ToLower(strings.Trim(address, "<> \t\r\n")))
}

// recordTerms returns the terms of a record that never change.
func recordTerms(r *Record) []term {
	terms := append(make([]term, 0, 64), anyKind.term(""), levelKind.term(string(r.Level)),
		sourceKind.term(string(r.Source)), campaignKind.term(r.Campaign.String()))
	for _, reason := range r.Reasons {
		terms = append(terms, reasonKind.term(string(reason.Code)))
	}
	for _, address := range append([]string{r.From, r.ReplyTo, r.MessageID}, r.Envelope...) {
		if address != "" {
			terms = append(terms, addressTerm(address))
		}
	}
	for _, text := range append([]string{r.Subject, r.From, r.FromName, r.ReplyTo, r.QueueID}, r.Attachments...) {
		terms = appendWords(terms, text)
	}
	for _, link := range r.Links {
		terms = appendWords(terms, link.Target)
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// statusTerms returns the terms that follow from a record's label.
func statusTerms(level scoring.Level, label Label) []term {
	if label == "" {
		return []term{Open.term()}
	}
	outcome := Incorrect
	if label == LabelFor(level, true) {
		outcome = Correct
	}
	return []term{Reviewed.term(), Status(label).term(), outcome.term()}
}

// searchTerms returns the terms that a record must have to match text.
func searchTerms(text string) []term {
	var terms []term
	for field := range strings.FieldsSeq(text) {
		if strings.IndexByte(field, '@') > 0 && !strings.HasSuffix(field, "@") {
			terms = append(terms, addressTerm(strings.Trim(field, `"',;`)))
		} else {
			terms = appendWords(terms, field)
		}
	}
	return terms
}

// appendWords adds a term for each run of letters and digits in text. In
// scripts that are written without spaces, each character is a word.
func appendWords(terms []term, text string) []term {
	text = strings.ToLower(text)
	start := 0
	for i, c := range text {
		alone := c >= utf8.RuneSelf && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if !alone && (unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c)) {
			continue
		}
		if start < i {
			terms = append(terms, wordKind.term(text[start:i]))
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		start = i + size
		if alone {
			terms = append(terms, wordKind.term(text[i:start]))
		}
	}
	if start < len(text) {
		terms = append(terms, wordKind.term(text[start:]))
	}
	return terms
}

func packTerms(terms []term) []byte {
	packed := make([]byte, 0, 8*len(terms))
	for _, t := range terms {
		packed = binary.LittleEndian.AppendUint64(packed, uint64(t))
	}
	return packed
}

func appendUnpacked(terms []term, packed []byte) []term {
	for ; len(packed) >= 8; packed = packed[8:] {
		terms = append(terms, term(binary.LittleEndian.Uint64(packed)))
	}
	return terms
}

package store

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"phishmark/scoring"
)

// Status selects records by their review.
type Status string

// The statuses. Each label is one too.
const (
	Open      Status = "open"
	Reviewed  Status = "reviewed"
	Correct   Status = "correct"
	Incorrect Status = "incorrect"
)

func (s Status) term() term { return statusKind.term(string(s)) }

// maxSearchTerms bounds the work of one search. It is above any subject that
// someone would paste.
const maxSearchTerms = 64

// Filter selects records. Every field that is set must match.
type Filter struct {
	// Text is whole words of the subject, sender, link hosts, attachment names
	// or queue id, or a whole address or Message-ID.
	Text     string
	Level    scoring.Level
	Reason   scoring.Code
	Status   Status
	Source   Source
	Campaign Campaign
}

// ParseFilter reads a filter from the query of a URL.
func ParseFilter(query url.Values) (Filter, error) {
	value := func(key string) string { return strings.ToLower(strings.TrimSpace(query.Get(key))) }
	for _, choice := range [][]string{
		{"level", "low", "medium", "high"},
		{"status", "open", "reviewed", "correct", "incorrect", "phish", "legit"},
		{"source", "milter", "upload"},
	} {
		key, allowed := choice[0], choice[1:]
		if v := value(key); v != "" && !slices.Contains(allowed, v) {
			return Filter{}, InputError(key + " must be one of " + strings.Join(allowed, ", "))
		}
	}
	f := Filter{
		Text:   strings.TrimSpace(query.Get("q")),
		Level:  scoring.Level(value("level")),
		Reason: scoring.Code(strings.ToUpper(value("reason"))),
		Status: Status(value("status")),
		Source: Source(value("source")),
	}
	if campaign := value("campaign"); campaign != "" {
		return f, f.Campaign.UnmarshalText([]byte(campaign))
	}
	return f, nil
}

// find returns the messages that match f.
func (t *tx) find(by Actor, f Filter) (idSet, error) {
	if f.Text != "" && !by.Role.Can(ReadContent) {
		return nil, ErrForbidden // hits and misses would give the content away
	}
	terms := searchTerms(f.Text)
	switch {
	case len(terms) > maxSearchTerms:
		return nil, InputError(fmt.Sprintf("a search may have at most %d words", maxSearchTerms))
	case len(terms) == 0 && f.Text != "":
		return idSet{}, nil
	}
	if f.Campaign != 0 {
		terms = append(terms, campaignKind.term(f.Campaign.String()))
	}
	for kind, value := range map[kind]string{
		reasonKind: string(f.Reason), levelKind: string(f.Level),
		sourceKind: string(f.Source), statusKind: string(f.Status),
	} {
		if value != "" {
			terms = append(terms, kind.term(value))
		}
	}
	if len(terms) == 0 {
		terms = append(terms, anyKind.term(""))
	}
	return t.match(terms...)
}

package stats

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"phishmark/review/store"
)

// Drift compares the last week with the four weeks before it. Whole weeks keep
// weekends from counting as drift.
const (
	recentDays = 7
	DriftDays  = recentDays + 28

	// DriftMinimum is how many messages each period needs. With fewer, chance
	// alone would often pass for a shift.
	DriftMinimum = 500
)

// Drift says how far recent mail differs from the site's own earlier mail.
type Drift struct {
	Known bool // both periods have enough mail; otherwise the rest is zero

	// Index is the population stability index (PSI) of the score bands.
	Index           float64
	Earlier, Recent [store.Bands]Share
	Signals         []SignalDrift // most changed first
}

// SignalDrift is the change in how often one signal fires.
type SignalDrift struct {
	Code            string
	Earlier, Recent Share
	Index           float64 // the PSI of fired against not fired
}

// MeasureDrift measures drift up to and including today.
func MeasureDrift(counts store.Counts, today store.Day) Drift {
	before := period{counts, today - DriftDays + 1, today - recentDays}
	now := period{counts, today - recentDays + 1, today}
	bandsBefore, bandsNow := before.totals(store.ByBand), now.totals(store.ByBand)
	totalBefore, totalNow := sum(bandsBefore), sum(bandsNow)
	if min(totalBefore, totalNow) < DriftMinimum {
		return Drift{}
	}

	d := Drift{Known: true}
	for band := range store.Bands {
		d.Earlier[band] = Share{bandsBefore[strconv.Itoa(band)], totalBefore}
		d.Recent[band] = Share{bandsNow[strconv.Itoa(band)], totalNow}
		d.Index += instability(d.Earlier[band], d.Recent[band])
	}
	firedBefore, firedNow := before.totals(store.ByReason), now.totals(store.ByReason)
	for code := range (period{counts, before.first, today}).totals(store.ByReason) {
		a, b := Share{firedBefore[code], totalBefore}, Share{firedNow[code], totalNow}
		d.Signals = append(d.Signals, SignalDrift{code, a, b, instability(a, b) + instability(a.rest(), b.rest())})
	}
	slices.SortFunc(d.Signals, func(a, b SignalDrift) int {
		return cmp.Or(cmp.Compare(b.Index, a.Index), cmp.Compare(a.Code, b.Code))
	})
	return d
}

func (s Share) rest() Share { return Share{s.Total - s.Hits, s.Total} }

// instability is one bin's part of the PSI. The floor keeps an empty bin finite.
func instability(a, b Share) float64 {
	const floor = 0.0005
	p, q := max(a.Value(), floor), max(b.Value(), floor)
	return (q - p) * math.Log(q/p)
}

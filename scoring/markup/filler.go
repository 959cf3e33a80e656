package markup

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Thresholds for Filler. Sizes are bytes of hidden words that the visible text lacks.
const (
	minSplits = 3
	// Less than this is a label, a ticket number or a button's twin.
	minFiller = 80
	// More than this is filler however long the page is.
	sureFiller = 1500
	// In between, filler is at least this share of the visible text.
	fillerShare = 1.0 / 8
	// Only this much of each text is compared.
	maxCompared = 256 << 10
)

// Filler reports whether the page hides text in order to mislead a filter:
// letters inside its words, or a good deal that it doesn't also show. Honest
// mail hides copies of what it shows, laid out for other screens and clients.
func (p Page) Filler() bool {
	if p.Splits >= minSplits {
		return true
	}
	if len(p.Hidden) < minFiller {
		return false
	}
	enough := min(max(minFiller, fillerShare*float64(len(p.Text))), sureFiller)
	novel := max(len(p.Hidden)-maxCompared, 0)
	if float64(novel) >= enough {
		return true
	}
	// The hidden text is nearly always the shorter, so the set is of its words.
	sizes := map[string]int{}
	for word := range strings.FieldsFuncSeq(folded(p.Hidden), isWordBreak) {
		sizes[word] += len(word) + 1
		novel += len(word) + 1
	}
	for word := range strings.FieldsFuncSeq(folded(p.Text), isWordBreak) {
		if float64(novel) < enough {
			break
		}
		if size, ok := sizes[word]; ok {
			novel -= size
			delete(sizes, word)
		}
	}
	return float64(novel) >= enough
}

func folded(s string) string { return strings.ToLower(s[:min(len(s), maxCompared)]) }

func isWordBreak(r rune) bool { return !isWordRune(r) && (r < utf8.RuneSelf || !unicode.IsMark(r)) }

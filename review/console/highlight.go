package console

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// span is a stretch of text that is either all marked or all plain.
type span struct {
	Text   string
	Marked bool
}

// word is a word of a text, folded for comparison, and where it stands.
type word struct {
	folded     string
	start, end int
}

// highlight marks each place where one of the phrases stands in text. The model
// knows a phrase by its words alone, so case, accents and what lies between the
// words do not count.
func highlight(text string, phrases []string) []span {
	marked := make([]bool, len(text))
	words := splitWords(text)
	for _, phrase := range phrases {
		want := splitWords(phrase)
		for i := 0; len(want) > 0 && i+len(want) <= len(words); i++ {
			if slices.EqualFunc(words[i:i+len(want)], want, func(a, b word) bool { return a.folded == b.folded }) {
				for at := words[i].start; at < words[i+len(want)-1].end; at++ {
					marked[at] = true
				}
			}
		}
	}

	var spans []span
	for start, end := 0, 1; end <= len(text); end++ {
		if end == len(text) || marked[end] != marked[start] {
			spans, start = append(spans, span{text[start:end], marked[start]}), end
		}
	}
	return spans
}

func splitWords(text string) []word {
	var words []word
	open := false
	for i, c := range text {
		letter := unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c)
		alone := unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if letter && (alone || !open) {
			words = append(words, word{start: i})
		}
		if letter {
			words[len(words)-1].end = i + len(string(c))
		}
		open = letter && !alone
	}
	for i, w := range words {
		words[i].folded = strings.Map(func(c rune) rune {
			if unicode.IsMark(c) {
				return -1
			}
			return unicode.ToLower(c)
		}, norm.NFD.String(text[w.start:w.end]))
	}
	return words
}

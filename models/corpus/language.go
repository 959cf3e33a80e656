package corpus

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
)

//go:embed stopwords.txt
var stopWordFile string

type stopWordTable struct {
	languages []string
	lines     map[string][]int // for each word, the indices of its languages
}

var stopWords = sync.OnceValue(func() stopWordTable {
	t := stopWordTable{lines: map[string][]int{}}
	for line := range strings.Lines(stopWordFile) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		for _, word := range words[1:] {
			t.lines[word] = append(t.lines[word], len(t.languages))
		}
		t.languages = append(t.languages, words[0])
	}
	return t
})

const otherLanguage = "other"

// Language guesses the language of a text, for slicing and weighting a corpus:
// de, en, es, fr, it, ja, nl, pt or zh, or else "other".
func Language(text string) string {
	const enough = 3000 // bytes; quotes and footers come later, often in English
	text = strings.ToLower(text[:min(len(text), enough)])
	var latin, han, kana, rest int
	for _, r := range text {
		switch {
		case !unicode.IsLetter(r):
		case unicode.Is(unicode.Latin, r):
			latin++
		case unicode.Is(unicode.Han, r):
			han++
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			kana++
		default:
			rest++
		}
	}
	// One such character says as much as several letters do.
	switch cjk := han + kana; {
	case 6*cjk > latin && cjk > rest && 10*kana > cjk:
		return "ja"
	case 6*cjk > latin && cjk > rest:
		return "zh"
	case 2*rest > latin:
		return otherLanguage
	}
	return byStopWords(text)
}

func byStopWords(text string) string {
	table := stopWords()
	votes := make([]float64, len(table.languages))
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		lines := table.lines[word]
		for _, line := range lines {
			votes[line] += 1 / float64(len(lines))
		}
	}
	best, most := otherLanguage, 0.9 // a word of one language, or a few shared ones
	for line, count := range votes {
		if count > most {
			best, most = table.languages[line], count
		}
	}
	return best
}

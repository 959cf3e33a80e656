package scoring

import (
	"regexp"
	"slices"
	"testing"
)

func TestEverySentenceIsTranslated(t *testing.T) {
	blanks := func(s string) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`\{\d\}`).FindAllString(s, -1)))
	}
	for _, language := range slices.DeleteFunc(Languages(), func(l string) bool { return l == english }) {
		sentences, err := loadSentences(language)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range signals {
			for grade, want := range s.Says {
				if got := sentences[s.Mark(grade)]; got == "" || !slices.Equal(blanks(got), blanks(want)) {
					t.Errorf("%s: %s is %q for %q", language, s.Mark(grade), got, want)
				}
				delete(sentences, s.Mark(grade))
			}
		}
		if len(sentences) > 0 {
			t.Errorf("%s has sentences for no signal: %v", language, sentences)
		}
	}
}

func TestEverySignalIsExplained(t *testing.T) {
	for _, s := range signals {
		if slices.Contains([]string{s.Group, s.Title, s.Meaning, s.Example, s.Advice, s.Says[""]}, "") {
			t.Errorf("%s lacks some of its text", s.Code)
		}
	}
}

package model

import "phishmark/scoring/words"

// Text is masked text with its words.
type Text struct {
	String string
	Words  []words.Word
}

// NewText splits masked text into words.
func NewText(s string) Text {
	return Text{s, words.Split(make([]words.Word, 0, len(s)/5+4), s)}
}

package model

import (
	"iter"
	"math"
)

// TextModel is a vectoriser with its classifier: Linear or Forest.
type TextModel struct {
	*Vectoriser
	Linear *Linear
	Forest *Forest
}

func (t *TextModel) margin(v Vector) float64 {
	if t.Forest != nil {
		const certain = 0.995
		return Logit(min(max(t.Forest.Vote(v, nil), 1-certain), certain))
	}
	return t.Linear.Margin(v)
}

// Passage is a stretch of a text, with its margin.
type Passage struct {
	Text     Text
	From, To int // indices of its words
	Margin   float64
}

var PassageWords = 100
var Discount = 0.0

var Smallest = 100

// Passages yields the word ranges that a text of n words is judged by, each
// overlapping the one before by half.
func Passages(n int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for size := PassageWords; size >= Smallest; size /= 2 {
			for from := 0; size < n && from+size/2 < n; from += size / 2 {
				if !yield(min(from, n-size), min(from+size, n)) {
					return
				}
			}
		}
	}
}

// Worst returns the passage that reads most like phishing. Judging a message by
// it means that harmless text around a lure cannot rescue it.
func (t *TextModel) Worst(texts []Text) Passage {
	var worst Passage
	for i, text := range texts {
		e := t.Encode(text)
		if m := t.margin(e.Vector(0, len(text.Words))); i == 0 || m > worst.Margin {
			worst = Passage{text, 0, len(text.Words), m}
		}
		for from, to := range Passages(len(text.Words)) {
			if m := t.margin(e.Vector(from, to)) - Discount*math.Log2(float64(PassageWords)/float64(to-from)); m > worst.Margin {
				worst = Passage{text, from, to, m}
			}
		}
		e.Release()
	}
	return worst
}

// Whole returns the margin of a text as a whole.
func (t *TextModel) Whole(text Text) float64 {
	e := t.Encode(text)
	defer e.Release()
	return t.margin(e.Vector(0, len(text.Words)))
}

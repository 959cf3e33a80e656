package study

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"phishmark/models/corpus"
	"phishmark/models/fit"
	"phishmark/scoring/model"
)

// featureSet is blocks of features side by side.
type featureSet struct {
	name   string
	blocks []block
}

// featureSets are the paper's three, of which two need annotated cues, and
// "full", which uses no annotation.
func featureSets(samples []Sample) []featureSet {
	text := newBlock(samples, true, func(s Sample) []string { return words(s.text()) })
	full := featureSet{"full", []block{
		text,
		newBlock(samples, true, func(s Sample) []string { return characterGrams(s.text()) }),
		newBlock(samples, false, func(s Sample) []string { return s.Marks }),
	}}
	if slices.ContainsFunc(samples, func(s Sample) bool { return s.Cues == nil }) {
		return []featureSet{{"text", []block{text}}, full}
	}
	cues := newBlock(samples, false, annotatedCues)
	return []featureSet{{"cues", []block{cues}}, {"text", []block{text}}, {"combined", []block{cues, text}}, full}
}

func (s Sample) text() string { return s.Sender + " " + s.Subject + " " + s.Body }

// word is scikit-learn's default token: two or more word characters.
var word = regexp.MustCompile(`[\pL\pN_]{2,}`)

func words(text string) []string { return word.FindAllString(strings.ToLower(text), -1) }

// characterGrams lists the runs of three to five characters.
func characterGrams(text string) (grams []string) {
	runes := []rune(strings.Join(strings.Fields(strings.ToLower(text)), " "))
	for n := 3; n <= 5; n++ {
		for i := 0; i+n <= len(runes); i++ {
			grams = append(grams, string(runes[i:i+n]))
		}
	}
	return grams
}

func annotatedCues(s Sample) (names []string) {
	for i, present := range corpus.CueValues(*s.Cues) {
		if present {
			names = append(names, corpus.CueNames[i])
		}
	}
	return names
}

// block is the counts of one kind of term in each sample.
type block struct {
	counts []model.Vector
	terms  int
	tfidf  bool // else the counts are the features
}

func newBlock(samples []Sample, tfidf bool, terms func(Sample) []string) block {
	b := block{counts: make([]model.Vector, len(samples)), tfidf: tfidf}
	numbers := map[string]int32{}
	for i, s := range samples {
		v := &b.counts[i]
		list := slices.Sorted(slices.Values(terms(s)))
		for at, term := range list {
			if _, ok := numbers[term]; !ok {
				numbers[term] = int32(len(numbers))
			}
			if at == 0 || term != list[at-1] {
				v.Index, v.Value = append(v.Index, numbers[term]), append(v.Value, 0)
			}
			v.Value[len(v.Value)-1]++
		}
	}
	b.terms = len(numbers)
	return b
}

// vectorise builds one fold. The vocabulary and its weights come only from the
// samples that are not held out.
func (set featureSet) vectorise(labels []bool, held func(sample int) bool) (train, test fit.Data) {
	vectors := make([]model.Vector, len(labels))
	for _, b := range set.blocks {
		weights := b.weights(held)
		for i, counts := range b.counts {
			b.appendTo(&vectors[i], counts, weights, int32(train.Features))
		}
		train.Features += b.terms
	}
	for i, v := range vectors {
		d := &train
		if held(i) {
			d = &test
		}
		d.X, d.Y = append(d.X, v), append(d.Y, labels[i])
	}
	return train, test
}

// weights returns each term's smoothed inverse document frequency, or 1 outside
// TF-IDF, and 0 for a term that only held-out samples have.
func (b block) weights(held func(sample int) bool) []float64 {
	weights := make([]float64, b.terms)
	var samples float64
	for i, counts := range b.counts {
		if !held(i) {
			samples++
			for _, term := range counts.Index {
				weights[term]++
			}
		}
	}
	for term, frequency := range weights {
		weights[term] = min(frequency, 1)
		if frequency > 0 && b.tfidf {
			weights[term] += math.Log((1 + samples) / (1 + frequency))
		}
	}
	return weights
}

func (b block) appendTo(v *model.Vector, counts model.Vector, weights []float64, offset int32) {
	start := len(v.Value)
	var squares float64
	for i, term := range counts.Index {
		if value := float64(counts.Value[i]) * weights[term]; value > 0 {
			v.Index, v.Value = append(v.Index, offset+term), append(v.Value, float32(value))
			squares += value * value
		}
	}
	for i := start; b.tfidf && i < len(v.Value); i++ {
		v.Value[i] /= float32(math.Sqrt(squares))
	}
}

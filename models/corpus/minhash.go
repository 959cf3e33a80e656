package corpus

import (
	"math"
	"unicode"
)

// Two texts are alike if they share about half of their three-word phrases.
// MinHash (Broder, 1997) estimates that share, and only texts that agree on a
// whole band of it are compared, which keeps the work linear.
const (
	sketchSize = 60
	bandSize   = 3
	minAgreed  = sketchSize / 2
	maxWords   = 1000
)

type sketch [sketchSize]uint32

func joinSimilar(examples []Example, groups union) {
	sketches := make([]*sketch, len(examples))
	for i, e := range examples {
		sketches[i] = newSketch(e.Evidence.Text)
	}
	for band := 0; band < sketchSize; band += bandSize {
		latest := make(map[[bandSize]uint32]int, len(examples))
		for i, s := range sketches {
			if s == nil {
				continue
			}
			key := [bandSize]uint32(s[band:])
			if j, ok := latest[key]; ok && s.agreed(sketches[j]) >= minAgreed {
				groups.join(j, i)
			}
			latest[key] = i
		}
	}
}

// newSketch returns nil for a text without words.
func newSketch(text string) *sketch {
	words := wordHashes(text)
	if len(words) == 0 {
		return nil
	}
	words = append(words, make([]uint64, max(0, 3-len(words)))...)
	var s sketch
	for i := range s {
		s[i] = math.MaxUint32
	}
	for at := range len(words) - 2 {
		h := mix(mix(mix(words[at])+words[at+1]) + words[at+2])
		for i := range s {
			h = h*6364136223846793005 + 1442695040888963407 // Knuth's MMIX generator
			s[i] = min(s[i], uint32(h>>32))
		}
	}
	return &s
}

func (s *sketch) agreed(t *sketch) (n int) {
	for i := range s {
		if s[i] == t[i] {
			n++
		}
	}
	return n
}

// wordHashes leaves out numbers, which vary within a campaign. Chinese and
// Japanese have no spaces, so each of their characters is a word.
func wordHashes(text string) []uint64 {
	var words []uint64
	var word uint64
	for _, r := range text {
		letter := unicode.IsLetter(r)
		if letter {
			word = word*1099511628211 + uint64(unicode.ToLower(r))
		}
		if word != 0 && (!letter || r >= '\u3040' && r <= '\u9fff') {
			if words, word = append(words, word), 0; len(words) == maxWords {
				break
			}
		}
	}
	if word != 0 {
		words = append(words, word)
	}
	return words
}

// mix is the finaliser of SplitMix64.
func mix(h uint64) uint64 {
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// Package words undoes disguises in text and splits it into words.
package words

// Disguise counts the tricks that Clean undid.
type Disguise struct {
	Invisible  int // Latin words with zero-width or other invisible characters inside
	Homoglyphs int // Latin words with look-alike letters from another script
	Styled     int // words spelt in mathematical, enclosed or similar letters
}

// Clean returns s as a reader perceives it, keeping case, accents and lines.
func Clean(s string) (string, Disguise) { return s, Disguise{} }

// Word is one word of a text. Each Chinese or Japanese character is a word.
type Word struct {
	Hash       uint64 // Hash of the folded word
	Start, End int32  // byte offsets in the text
	Break      Break  // what separates it from the word before
}

// Break is the strongest separator between two words.
type Break uint8

// Separators, weakest first.
const (
	Space    Break = iota
	Clause         // comma, colon, dash
	Line           // one line end, which may only be wrapping
	Sentence       // full stop, ! or ?, or a blank line
)

// Split appends the words of clean text to dst.
func Split(dst []Word, text string) []Word { return dst }

// Fold lower-cases s and removes accents from Latin letters.
func Fold(s string) string { return s }

// Hash identifies a folded word. Model files store these values, so changing
// it needs a new model format.
func Hash(folded string) uint64 { return 0 }

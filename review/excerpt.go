package review

import (
	"strings"

	"phishmark/scoring"
)

// At most maxBlocks blocks of a message's text are kept.
const (
	blockBytes = 1 << 10
	maxBlocks  = 16

	omission = "\n\n…\n\n"
)

// excerpt bounds the text of evidence. A lure can hide far down a long message,
// so the passages behind the verdict are kept first, then the start of each
// further text, and then as much of the beginning as fits.
func excerpt(text string, reasons []scoring.Reason) string {
	if len(text) <= maxBlocks*blockBytes {
		return text
	}
	keep := make([]bool, (len(text)+blockBytes-1)/blockBytes)
	room := maxBlocks
	pick := func(at int) {
		if i := min(at, len(text)-1) / blockBytes; room > 0 && !keep[i] {
			keep[i] = true
			room--
		}
	}
	pick(0)
	pick(len(text))
	for _, reason := range reasons {
		for _, phrase := range reason.Phrases {
			if at := strings.Index(text, phrase); at >= 0 {
				pick(at)
				pick(at + len(phrase))
			}
		}
	}
	start := 0
	for part := range strings.SplitAfterSeq(text, scoring.TextBreak) {
		pick(max(start-1, 0))
		pick(start + blockBytes/2)
		start += len(part)
	}
	for at := 0; room > 0; at += blockBytes {
		pick(at)
	}

	var out strings.Builder
	for i, kept := range keep {
		if kept {
			out.WriteString(text[i*blockBytes : min((i+1)*blockBytes, len(text))])
		} else if keep[i-1] {
			out.WriteString(omission)
		}
	}
	return strings.ToValidUTF8(out.String(), "")
}

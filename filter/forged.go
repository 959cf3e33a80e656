package filter

import (
	"bytes"
	"iter"
)

// maxForgedBytes bounds the list of made-up X-Phish-* names: some 200,000.
const maxForgedBytes = 4 << 20

// forgeries remembers the X-Phish-* fields that a message came with.
type forgeries struct {
	total int

	// The names that mail rules test are counted, so that no flood can push
	// them out. The others are listed, one a line.
	own    [len(headerNames)]int
	others []byte
}

func (f *forgeries) note(name []byte) {
	if len(name) < len(headerPrefix) || !bytes.EqualFold(name[:len(headerPrefix)], []byte(headerPrefix)) {
		return
	}
	for i, own := range headerNames {
		if bytes.EqualFold(name, []byte(own)) {
			f.own[i]++
			f.total++
			return
		}
	}
	if len(f.others)+len(name) < maxForgedBytes && !bytes.ContainsRune(name, '\n') {
		f.others = append(append(f.others, name...), '\n')
		f.total++
	}
}

// lastFirst yields each field's name and its number among those of that name,
// counted from 1 in any letter case. Postfix renumbers after each deletion
// and Sendmail does not; from the last down, they agree.
func (f *forgeries) lastFirst() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		countDown := func(name string, n int) bool {
			for n > 0 && yield(name, n) {
				n--
			}
			return n == 0
		}
		for i, name := range headerNames {
			if !countDown(name, f.own[i]) {
				return
			}
		}
		counts := map[string]int{}
		for line := range bytes.Lines(f.others) {
			counts[foldASCII(line)]++
		}
		for line := range bytes.Lines(f.others) {
			key := foldASCII(line)
			if !countDown(string(line[:len(line)-1]), counts[key]) {
				return
			}
			delete(counts, key)
		}
	}
}

// foldASCII ignores case as the MTAs do: byte by byte.
func foldASCII(name []byte) string {
	folded := bytes.Clone(name)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

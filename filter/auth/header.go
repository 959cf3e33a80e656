package auth

import (
	"bytes"
	"iter"
	"strings"
)

// maxHeaderBytes bounds the work on a header. Honest ones stay under 100 KB.
const maxHeaderBytes = 1 << 20

// field is a header field exactly as it arrived, with its folds and line end.
type field []byte

// name returns what stands before the colon.
func (f field) name() []byte {
	name, _, _ := bytes.Cut(f, []byte(":"))
	for len(name) > 0 && isSpace(name[len(name)-1]) {
		name = name[:len(name)-1]
	}
	return name
}

func (f field) value() string {
	_, value, _ := bytes.Cut(f, []byte(":"))
	return string(value)
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// isFieldName follows RFC 5322 section 3.6.8.
func isFieldName(name []byte) bool {
	for _, c := range name {
		if c <= ' ' || c > '~' {
			return false
		}
	}
	return len(name) > 0
}

// named reports whether name is want, in any letter case.
func named(name []byte, want string) bool {
	return len(name) == len(want) && strings.EqualFold(string(name), want)
}

// fields yields the header fields of raw from the top, each with its offset.
func fields(raw []byte) iter.Seq2[int, field] {
	raw = raw[:min(len(raw), maxHeaderBytes)]
	return func(yield func(int, field) bool) {
		for start := 0; start < len(raw) && emptyLine(raw[start:]) == 0; {
			end := start
			for more := true; more; more = end < len(raw) && (raw[end] == ' ' || raw[end] == '\t') {
				i := bytes.IndexByte(raw[end:], '\n')
				if i < 0 {
					i = len(raw) - end - 1
				}
				end += i + 1
			}
			if !yield(start, raw[start:end:end]) {
				return
			}
			start = end
		}
	}
}

// emptyLine returns the length of the empty line that b starts with, if any.
func emptyLine(b []byte) int {
	switch {
	case len(b) > 0 && b[0] == '\n':
		return 1
	case len(b) > 1 && b[0] == '\r' && b[1] == '\n':
		return 2
	}
	return 0
}

// mail is a message, with the fields that authentication starts from.
type mail struct {
	raw, body  []byte
	truncated  bool
	oversized  bool // the header runs past maxHeaderBytes
	froms      int
	signatures []field // DKIM-Signature, from the top
	authorship []byte  // a header with the same From address as raw's
}

func readMail(raw []byte, truncated bool) *mail {
	m := &mail{raw: raw, authorship: make([]byte, 0, 512)}
	end, regular := 0, true
	for offset, f := range fields(raw) {
		end = offset + len(f)
		name := f.name()
		regular = regular && isFieldName(name) && len(name) < len(f) && f[len(name)] == ':'
		switch {
		case named(name, "From"):
			m.froms++
			m.authorship = append(m.authorship, f...)
		case named(name, "Content-Type"): // gives the charset of 8-bit fields
			m.authorship = append(m.authorship, f...)
		case named(name, "DKIM-Signature") && len(m.signatures) < maxSignaturesRead:
			m.signatures = append(m.signatures, f)
		}
	}
	m.oversized = end >= maxHeaderBytes
	if !regular || m.oversized {
		m.authorship = raw // scoring may end this header elsewhere
	}
	m.truncated = truncated || m.oversized
	m.body = raw[end+emptyLine(raw[end:]):]
	return m
}

// pick returns the fields that a signature's h= tag names, in that order. A
// repeated name takes fields from the bottom up (RFC 6376 section 5.4.2).
func (m *mail) pick(names []string, signature field) []field {
	byName := make(map[string]int, len(names))
	for i, name := range names {
		byName[name] = i
	}
	found := make([][]field, len(names))
	var lower []byte
	for _, f := range fields(m.raw) {
		lower = appendLower(lower[:0], f.name())
		if i, ok := byName[string(lower)]; ok && &f[0] != &signature[0] {
			found[i] = append(found[i], f)
		}
	}
	picked := make([]field, 0, len(names))
	for _, name := range names {
		if rest := &found[byName[name]]; len(*rest) > 0 {
			last := len(*rest) - 1
			picked, *rest = append(picked, (*rest)[last]), (*rest)[:last]
		}
	}
	return picked
}

func appendLower(dst, s []byte) []byte {
	for _, c := range s {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

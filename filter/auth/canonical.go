package auth

import (
	"bufio"
	"bytes"
	"context"
	"crypto"
	"hash"
	"math"
	"sync"
)

const noLimit = math.MaxUint64

// appendField appends the canonical form of f, without its final line end
// (RFC 6376 sections 3.4.1 and 3.4.2).
func appendField(dst []byte, f field, relaxed bool) []byte {
	if !relaxed {
		return append(dst, trimLineEnd(f)...)
	}
	dst = append(appendLower(dst, f.name()), ':')
	_, value, _ := bytes.Cut(f, []byte(":"))
	start, gap := len(dst), false
	for _, c := range value {
		if isSpace(c) {
			gap = len(dst) > start
			continue
		}
		if gap {
			dst, gap = append(dst, ' '), false
		}
		dst = append(dst, c)
	}
	return dst
}

func trimLineEnd(line []byte) []byte {
	line, ok := bytes.CutSuffix(line, []byte("\n"))
	if ok {
		line = bytes.TrimSuffix(line, []byte("\r"))
	}
	return line
}

// bodyForm is how a signature wants the body hashed.
type bodyForm struct {
	hash    crypto.Hash
	relaxed bool
	limit   uint64
}

// bodyHash hashes the body once for each form, which signatures mostly share.
func (m *mail) bodyHash(ctx context.Context, form bodyForm) []byte {
	sum, _ := m.hashes.LoadOrStore(form, sync.OnceValue(func() []byte {
		return hashBody(ctx, form.hash.New(), m.body, form.relaxed, form.limit)
	}))
	return sum.(func() []byte)()
}

// hashBody hashes up to limit bytes of the canonical form of body (RFC 6376
// sections 3.4.3 and 3.4.4). It returns nil once ctx is done.
func hashBody(ctx context.Context, h hash.Hash, body []byte, relaxed bool, limit uint64) []byte {
	w := bufio.NewWriter(&prefixWriter{h, limit})
	lines, held := 0, 0 // empty lines count only if text follows them
	for line := range bytes.Lines(body) {
		if lines++; lines%1024 == 1 && ctx.Err() != nil {
			return nil
		}
		if line = trimLineEnd(line); relaxed {
			line = bytes.TrimRight(line, " \t")
		}
		if len(line) == 0 {
			held++
			continue
		}
		for ; held > 0; held-- {
			_, _ = w.WriteString("\r\n")
		}
		for relaxed {
			i := irregularGap(line)
			if i < 0 {
				break
			}
			_, _ = w.Write(line[:i])
			_ = w.WriteByte(' ')
			line = bytes.TrimLeft(line[i:], " \t")
		}
		_, _ = w.Write(line)
		_, _ = w.WriteString("\r\n")
	}
	if held == lines && !relaxed {
		_, _ = w.WriteString("\r\n")
	}
	_ = w.Flush()
	return h.Sum(nil)
}

// irregularGap returns the offset of the first run of blanks that is not a
// single space, or -1.
func irregularGap(line []byte) int {
	for i, c := range line {
		if c <= ' ' && (c == '\t' || c == ' ' && i+1 < len(line) && (line[i+1] == ' ' || line[i+1] == '\t')) {
			return i
		}
	}
	return -1
}

// prefixWriter hashes the first bytes written to it. It never fails.
type prefixWriter struct {
	hash hash.Hash
	left uint64
}

func (w *prefixWriter) Write(p []byte) (int, error) {
	n := min(uint64(len(p)), w.left)
	w.hash.Write(p[:n])
	w.left -= n
	return len(p), nil
}

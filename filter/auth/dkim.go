package auth

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/emersion/go-msgauth/dkim"

	"phishmark/scoring"
)

// RFC 6376 section 6.1 lets a verifier limit the signatures that it tries.
const (
	maxSignaturesRead    = 50
	maxSignaturesChecked = 5
)

// maxBlankRun bounds memory: package dkim holds several copies of a run of
// empty lines until it sees what follows.
const maxBlankRun = 1 << 20

var errBlankRun = errors.New("too many empty lines in a row")

// startDKIM returns an outcome for each signature that it checks. They are set
// once tasks have finished.
func startDKIM(tasks *taskGroup, m *mail, from author) []*outcome {
	// The From domain's signatures go first, so that others cannot crowd them out.
	var own, others []*signature
	for _, f := range m.signatures {
		if s := parseSignature(f); from.aligns(s.domain, false) {
			own = append(own, s)
		} else {
			others = append(others, s)
		}
	}
	signatures := append(own, others...)
	outcomes := make([]*outcome, min(len(signatures), maxSignaturesChecked))
	for i := range outcomes {
		s := signatures[i]
		o := &outcome{domain: s.domain, open: true}
		outcomes[i] = o
		tasks.run(1, func(c *client) { o.result, o.open = checkDKIM(c, m, s) })
	}
	return outcomes
}

// checkDKIM fetches the key first, since without one the body needs no hashing.
func checkDKIM(c *client, m *mail, s *signature) (result scoring.Result, open bool) {
	key, ok := s.fetchKey(c)
	switch {
	case !ok:
		return scoring.Unknown, true
	case key == "":
		return scoring.PermError, false
	case m.truncated:
		return scoring.Unknown, true
	}
	names, ok := s.signedNames()
	if !ok {
		return scoring.PermError, false
	}
	signed := m.pick(names, s.field)
	if s.isWeak() {
		// These prove too little for a pass, and package dkim refuses them. Yet
		// one that holds must not fail DMARC, nor a made-up one excuse a failure.
		holds := s.verifyMessage(c.ctx, key, signed, m.body)
		return scoring.Neutral, holds || c.ctx.Err() != nil
	}

	// Package dkim sees one signature and only the fields that it signs. That
	// way it starts no goroutine, and its search for fields stays short.
	r := &messageReader{ctx: c.ctx, header: slices.Clone(s.field), body: m.body}
	for _, f := range slices.Backward(signed) {
		r.header = append(r.header, f...)
	}
	r.header = append(r.header, "\r\n"...)
	verified, err := dkim.VerifyWithOptions(r, &dkim.VerifyOptions{
		LookupTXT:        func(string) ([]string, error) { return []string{key}, nil },
		MaxVerifications: 1,
	})
	switch {
	case err != nil && c.ctx.Err() != nil:
		return scoring.Unknown, true
	case (err != nil && !errors.Is(err, dkim.ErrTooManySignatures)) || len(verified) != 1 || dkim.IsPermFail(verified[0].Err):
		return scoring.PermError, false
	case verified[0].Err != nil:
		return scoring.Fail, false
	}
	return scoring.Pass, false
}

// messageReader reads a header and then a body, until ctx is done.
type messageReader struct {
	ctx          context.Context
	header, body []byte
}

func (r *messageReader) Read(p []byte) (int, error) {
	rest := &r.header
	if len(*rest) == 0 {
		rest = &r.body
	}
	if len(*rest) == 0 {
		return 0, io.EOF
	}
	n := copy(p, *rest)
	*rest = (*rest)[n:]
	return n, r.ctx.Err()
}

// WriteTo saves a copy of the body. It never ends a write within a run of empty
// lines, because package dkim would scan the whole run again on every write.
func (r *messageReader) WriteTo(w io.Writer) (written int64, err error) {
	const chunk = 32 << 10
	for _, rest := range []*[]byte{&r.header, &r.body} {
		for len(*rest) > 0 {
			if err := r.ctx.Err(); err != nil {
				return written, err
			}
			end := min(chunk, len(*rest))
			for end < len(*rest) && isSpace((*rest)[end-1]) {
				if end++; end > chunk+maxBlankRun {
					return written, errBlankRun
				}
			}
			n, err := w.Write((*rest)[:end])
			if *rest, written = (*rest)[n:], written+int64(n); err != nil {
				return written, err
			}
		}
	}
	return written, nil
}

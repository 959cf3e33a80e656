package auth

import (
	"errors"
	"slices"

	"github.com/emersion/go-msgauth/dkim"

	"phishmark/scoring"
)

// RFC 6376 section 6.1 lets a verifier limit the signatures that it tries.
const (
	maxSignaturesRead    = 50
	maxSignaturesChecked = 5
)

var errBodyWanted = errors.New("the body is hashed elsewhere")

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
	if !s.isWeak() && !s.isAcceptable(key) {
		return scoring.PermError, false
	}
	holds := s.verifyMessage(c.ctx, key, m.pick(names, s.field), m)
	switch {
	case s.isWeak():
		// These prove too little for a pass. Yet one that holds must not fail
		// DMARC, nor a made-up one excuse a failure.
		return scoring.Neutral, holds || c.ctx.Err() != nil
	case holds:
		return scoring.Pass, false
	case c.ctx.Err() != nil:
		return scoring.Unknown, true
	}
	return scoring.Fail, false
}

// isAcceptable has package dkim check the tags of s and of its key (RFC 6376
// sections 6.1.1 and 6.1.2). It asks for the body only if all are in order, and
// is stopped there: it would copy the body twice for each signature, and take
// four times as long over it as hashBody.
func (s *signature) isAcceptable(key string) bool {
	header := headerOnly(slices.Concat(trimLineEnd(s.field), []byte("\r\n\r\n")))
	_, err := dkim.VerifyWithOptions(&header, &dkim.VerifyOptions{
		LookupTXT: func(string) ([]string, error) { return []string{key}, nil },
	})
	return errors.Is(err, errBodyWanted)
}

// headerOnly reads as a header, and then fails with errBodyWanted.
type headerOnly []byte

func (h *headerOnly) Read(p []byte) (int, error) {
	if len(*h) == 0 {
		return 0, errBodyWanted
	}
	n := copy(p, *h)
	*h = (*h)[n:]
	return n, nil
}

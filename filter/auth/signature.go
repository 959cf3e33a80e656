package auth

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rsa"
	_ "crypto/sha1" // for crypto.SHA1
	_ "crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"phishmark/filter/dnscache"
)

const (
	maxSignedNames = 500
	maxKeyRecord   = 2048 // holds an RSA key of 8,192 bits; far larger ones take seconds to use
	minRSABits     = 1024 // RFC 8301 section 3.2
)

// tagList is a list such as "v=1; d=sender.example" (RFC 6376 section 3.2).
type tagList string

// find returns a tag's raw value and its offset, which is -1 if it is absent.
func (t tagList) find(name string) (value string, offset int) {
	for spec := range strings.SplitSeq(string(t), ";") {
		if key, value, ok := strings.Cut(spec, "="); ok && strings.TrimSpace(key) == name {
			return value, offset + len(key) + 1
		}
		offset += len(spec) + 1
	}
	return "", -1
}

// get returns a tag's value without any white space.
func (t tagList) get(name string) string {
	value, _ := t.find(name)
	return strings.Join(strings.Fields(value), "")
}

func (t tagList) has(name string) bool {
	_, offset := t.find(name)
	return offset >= 0
}

// signature is a DKIM-Signature, ARC-Message-Signature or ARC-Seal field. The
// verifier here is for those that package dkim does not handle.
type signature struct {
	tagList
	field  field
	domain string
}

func parseSignature(f field) *signature {
	s := &signature{tagList: tagList(f.value()), field: f}
	s.domain = canonical(s.get("d"))
	return s
}

// isWeak reports whether s uses SHA-1 (RFC 8301 section 3.1) or leaves the end
// of the body open to anyone (RFC 6376 section 8.2).
func (s *signature) isWeak() bool { return s.get("a") == "rsa-sha1" || s.has("l") }

// fetchKey returns the key record, or "" if there is none or it was revoked.
func (s *signature) fetchKey(c *client) (key string, ok bool) {
	if s.domain == "" {
		return "", true
	}
	records, ok := c.lookup(s.get("s")+"._domainkey."+s.domain, dnscache.TXT)
	for _, record := range records {
		if len(record) <= maxKeyRecord && tagList(record).get("p") != "" {
			return record, true
		}
	}
	return "", ok
}

// signedNames returns the h= tag in lower case, if it covers From as it must.
func (s *signature) signedNames() (names []string, ok bool) {
	names = strings.SplitN(strings.ToLower(s.get("h")), ":", maxSignedNames+1)
	return names, len(names) <= maxSignedNames && slices.Contains(names, "from")
}

func (s *signature) hash() crypto.Hash {
	if s.get("a") == "rsa-sha1" {
		return crypto.SHA1
	}
	return crypto.SHA256
}

// verifyMessage checks a signature over header fields and a body (RFC 6376
// section 6.1.3). It returns false once ctx is done.
func (s *signature) verifyMessage(ctx context.Context, key string, signed []field, body []byte) bool {
	headerForm, bodyForm, _ := strings.Cut(s.get("c"), "/")
	if !s.verifyFields(key, signed, headerForm == "relaxed") {
		return false
	}
	limit := uint64(noLimit)
	if s.has("l") {
		var err error
		if limit, err = strconv.ParseUint(s.get("l"), 10, 64); err != nil {
			return false
		}
	}
	sum := hashBody(ctx, s.hash().New(), body, bodyForm == "relaxed", limit)
	return sum != nil && bytes.Equal(sum, decodeBase64(s.get("bh")))
}

// verifyFields checks b= against signed and s itself (RFC 6376 section 3.7).
func (s *signature) verifyFields(key string, signed []field, relaxed bool) bool {
	value, offset := s.find("b")
	if offset < 0 {
		return false
	}
	offset += len(s.field) - len(s.tagList)
	unsigned := slices.Concat(s.field[:offset], s.field[offset+len(value):])

	var data []byte
	for _, f := range signed {
		data = append(appendField(data, f, relaxed), "\r\n"...)
	}
	h := s.hash().New()
	h.Write(appendField(data, unsigned, relaxed))
	return s.verifyDigest(tagList(key), h.Sum(nil))
}

func (s *signature) verifyDigest(key tagList, digest []byte) bool {
	public, proof := decodeBase64(key.get("p")), decodeBase64(s.get("b"))
	switch algorithm := s.get("a"); key.get("k") {
	case "ed25519":
		return algorithm == "ed25519-sha256" && len(public) == ed25519.PublicKeySize && ed25519.Verify(public, digest, proof)
	case "rsa", "":
		k := parseRSAKey(public)
		return (algorithm == "rsa-sha256" || algorithm == "rsa-sha1") && k != nil &&
			k.N.BitLen() >= minRSABits && rsa.VerifyPKCS1v15(k, s.hash(), digest, proof) == nil
	}
	return false
}

// parseRSAKey accepts both encodings in use (RFC 6376 erratum 3017).
func parseRSAKey(der []byte) *rsa.PublicKey {
	if key, err := x509.ParsePKIXPublicKey(der); err == nil {
		k, _ := key.(*rsa.PublicKey)
		return k
	}
	k, _ := x509.ParsePKCS1PublicKey(der)
	return k
}

// decodeBase64 returns nil for malformed input, which then matches nothing.
func decodeBase64(s string) []byte {
	b, err := base64.StdEncoding.DecodeString(s)
	if err != nil {
		return nil
	}
	return b
}

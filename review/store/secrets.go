package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math"
	"time"
)

// SecretKind tells bearer tokens from browser sessions. Neither can stand in
// for the other.
type SecretKind string

// The kinds of secret.
const (
	Token   SecretKind = "token"
	Session SecretKind = "session"
)

// SessionLife is how long a sign-in lasts.
const SessionLife = 12 * time.Hour

// ErrBadSignIn does not say whether the name or the password was wrong.
var ErrBadSignIn = errors.New("wrong name or password")

// hashSecret needs no salt or stretching, as a secret has 128 random bits.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func (t *tx) newSecret(name string, kind SecretKind, expires int64) (string, error) {
	secret := "pm_" + rand.Text()
	return secret, t.exec(`INSERT INTO secrets (hash, name, kind, expires) VALUES ($1, $2, $3, $4)`,
		hashSecret(secret), name, string(kind), expires)
}

// NewToken returns a bearer token that lasts until it is revoked.
func (s *Store) NewToken(ctx context.Context, by Actor, name string) (token string, err error) {
	err = s.changeUser(ctx, by, "issue token", name, func(t *tx, name string) (err error) {
		token, err = t.newSecret(name, Token, math.MaxInt64)
		return err
	})
	return token, err
}

// SignIn checks a password and starts a session. It logs the attempt either way.
func (s *Store) SignIn(ctx context.Context, name, password, client string) (session string, err error) {
	// What was typed is logged only if it is an account: people put passwords
	// in the wrong field.
	by := Actor{Name: "(unknown)", Client: client}
	var hash string
	name, _ = UserName(name)
	err = s.read(ctx, func(t *tx) error {
		return t.get(`SELECT name, password FROM users WHERE name = $1`, name).Scan(&by.Name, &hash)
	})
	if err != nil && !errors.Is(err, ErrNotFound) {
		return "", err
	}
	if !checkPassword(hash, password) {
		if err := s.Log(ctx, by, "failed sign-in", 0, ""); err != nil {
			return "", err
		}
		return "", ErrBadSignIn
	}
	err = s.write(ctx, func(t *tx) (err error) {
		// The password may have been changed while it was being checked.
		err = t.get(`SELECT name FROM users WHERE name = $1 AND password = $2`, name, hash).Scan(&name)
		if errors.Is(err, ErrNotFound) {
			return ErrBadSignIn
		} else if err != nil {
			return err
		}
		if session, err = t.newSecret(name, Session, time.Now().Add(SessionLife).UnixMilli()); err != nil {
			return err
		}
		return t.log(by, "sign-in", 0, "")
	})
	return session, err
}

// SignOut ends a session.
func (s *Store) SignOut(ctx context.Context, by Actor, session string) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(`DELETE FROM secrets WHERE hash = $1`, hashSecret(session)); err != nil {
			return err
		}
		return t.log(by, "sign-out", 0, "")
	})
}

// Identify returns whose secret this is, or ErrNotFound.
func (s *Store) Identify(ctx context.Context, kind SecretKind, secret string) (who Actor, err error) {
	err = s.read(ctx, func(t *tx) error {
		return t.get(`SELECT users.name, role FROM secrets JOIN users ON users.name = secrets.name
			WHERE hash = $1 AND kind = $2 AND expires > $3`,
			hashSecret(secret), string(kind), time.Now().UnixMilli()).Scan(&who.Name, &who.Role)
	})
	return who, err
}

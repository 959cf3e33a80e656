package store

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// User is an account.
type User struct {
	Name        string
	Role        Role
	HasPassword bool
	Tokens      int
	Created     time.Time
}

// UserName returns the stored form of an account's name, in which letter case
// does not count.
func UserName(name string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if name == "" || len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._-@+") != "" {
		return "", InputError("a name has 1 to 64 letters, digits and . _ - @ +")
	}
	return name, nil
}

// AddUser makes an account. With an empty password it can use only tokens.
func (s *Store) AddUser(ctx context.Context, by Actor, name string, role Role, password string) error {
	name, err := UserName(name)
	if err != nil {
		return err
	}
	if !role.Can(ReadVerdicts) {
		return InputError("the role must be admin, reviewer or auditor")
	}
	var hash string
	if password != "" {
		if hash, err = hashPassword(password); err != nil {
			return err
		}
	}
	return s.write(ctx, func(t *tx) error {
		n, err := t.change(`INSERT INTO users (name, role, password, created) VALUES ($1, $2, $3, $4)
			ON CONFLICT (name) DO NOTHING`, name, string(role), hash, time.Now().UnixMilli())
		if err != nil {
			return err
		}
		if n == 0 {
			return InputError(fmt.Sprintf("the account %s exists already", name))
		}
		return t.log(by, "add account", 0, name+", "+string(role))
	})
}

// changeUser runs f on an account that exists, and logs verb.
func (s *Store) changeUser(ctx context.Context, by Actor, verb, name string, f func(t *tx, name string) error) error {
	name, err := UserName(name)
	if err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		if err := t.get(`SELECT name FROM users WHERE name = $1`, name).Scan(&name); err != nil {
			return fmt.Errorf("account %s: %w", name, err)
		}
		if err := f(t, name); err != nil {
			return err
		}
		return t.log(by, verb, 0, name)
	})
}

// SetPassword replaces an account's password and ends its sessions.
func (s *Store) SetPassword(ctx context.Context, by Actor, name, password string) error {
	hash, err := hashPassword(password)
	if err != nil {
		return err
	}
	return s.changeUser(ctx, by, "set password", name, func(t *tx, name string) error {
		if err := t.exec(`UPDATE users SET password = $1 WHERE name = $2`, hash, name); err != nil {
			return err
		}
		return t.exec(`DELETE FROM secrets WHERE name = $1 AND kind = $2`, name, string(Session))
	})
}

// Revoke ends all of an account's tokens and sessions.
func (s *Store) Revoke(ctx context.Context, by Actor, name string) error {
	return s.changeUser(ctx, by, "revoke", name, (*tx).revoke)
}

func (t *tx) revoke(name string) error { return t.exec(`DELETE FROM secrets WHERE name = $1`, name) }

// RemoveUser deletes an account. Its labels and its lines in the log stay.
func (s *Store) RemoveUser(ctx context.Context, by Actor, name string) error {
	return s.changeUser(ctx, by, "remove account", name, func(t *tx, name string) error {
		if err := t.revoke(name); err != nil {
			return err
		}
		return t.exec(`DELETE FROM users WHERE name = $1`, name)
	})
}

// Users lists the accounts by name.
func (s *Store) Users(ctx context.Context) (users []User, err error) {
	err = s.read(ctx, func(t *tx) error {
		users, err = collect(t, func(u *User) []any {
			return []any{&u.Name, &u.Role, &u.HasPassword, millis{&u.Created}, &u.Tokens}
		}, `SELECT name, role, password <> '', created,
			(SELECT COUNT(*) FROM secrets WHERE secrets.name = users.name AND kind = $1)
			FROM users ORDER BY name`, string(Token))
		return err
	})
	return users, err
}

package store

import "errors"

// ErrForbidden means that the actor's role does not allow something.
var ErrForbidden = errors.New("your role does not allow this")

// Role says what an account may do.
type Role string

// The roles.
const (
	Admin    Role = "admin"
	Reviewer Role = "reviewer"
	Auditor  Role = "auditor"
)

// Right is something that only some roles may do.
type Right int

// The rights.
const (
	ReadVerdicts Right = iota
	ReadContent        // and with it search, label, upload and scan
	ReadLog
	Administer // delete records
)

// Can reports whether the role has a right. An unknown role has none.
func (r Role) Can(right Right) bool {
	switch r {
	case Admin:
		return true
	case Reviewer:
		return right == ReadVerdicts || right == ReadContent
	case Auditor:
		return right == ReadVerdicts || right == ReadLog
	}
	return false
}

// Actor is who does something, as the action log records it.
type Actor struct {
	Name   string
	Role   Role
	Client string // the network address, or the local user
}

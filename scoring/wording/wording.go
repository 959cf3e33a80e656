// Package wording finds the phrases that lures rely on, in nine languages.
package wording

import "phishmark/scoring/words"

// Kind names a kind of phrase.
type Kind string

// Match is a phrase found in a text.
type Match struct {
	Kind       Kind
	Start, End int // byte offsets in the text
}

// Greeting is how a message opens.
type Greeting int

// The kinds of greeting.
const (
	NoGreeting      Greeting = iota
	GenericGreeting          // "Hello,", "Hi team,", "Dear customer"
	AddressGreeting          // uses a mail address in place of a name
	NamedGreeting
)

// Findings is what a text says.
type Findings struct {
	Greeting     Greeting
	Matches      []Match // in order; negated and quoted-as-advice phrases are left out
	Role         string  // the department the writer signs for: it, hr, finance, executive, legal, facilities or ""
	SignatureAt  int     // byte offset of the sign-off, or -1
	RoleMismatch bool    // that department has no business with what is requested
}

// Read examines masked text, whose first line is the subject. ws are its
// words, and sender is the From display name and local part.
func Read(text string, ws []words.Word, sender string) Findings { return Findings{} }

package scoring

import "phishmark/scoring/links"

// Site is what an administrator tells the scorer about their organisation.
// The zero value works.
type Site struct {
	Domains      []string // own domains; if empty, the recipients' domains
	Partners     []string
	People       []Person
	Trackers     []string
	Exceptions   []Exception
	Feed         *links.Feed
	Medium, High int    // lowest score of each level; 0 means the default
	Language     string // of the summary; one of Languages, or empty for English
}

// Default thresholds of the levels.
const (
	DefaultMedium = 50
	DefaultHigh   = 80
)

// Person is someone whose name outsiders must not use.
type Person struct {
	Name      string   `toml:"name"`
	Addresses []string `toml:"addresses"` // outside addresses that really are theirs
}

// Exception silences signals for mail authenticated as one sender.
type Exception struct {
	Sender string `toml:"sender"` // an address, or a domain with its subdomains
	Codes  []Code `toml:"codes"`  // empty means every code
}

// Languages lists the languages that a summary can be written in.
func Languages() []string { return []string{"de", "en", "es", "fr", "it", "ja", "nl", "pt", "zh"} }

package scoring

// Code is a reason code, such as LINK_MISMATCH.
type Code string

// Signal defines a reason code.
type Signal struct {
	Code    Code
	Group   string
	Title   string
	Meaning string // what was seen, and how honest mail can show it too
	Example string
	Advice  string // what the reader should do
}

// Signals lists every reason code, by group.
func Signals() []Signal { return nil }

// Lookup finds the definition of a code.
func Lookup(code Code) (Signal, bool) { return Signal{Code: code}, true }

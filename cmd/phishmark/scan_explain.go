package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"phishmark/scoring"
)

var outlook = map[scoring.Level]string{
	scoring.Low:    "it does not look like phishing",
	scoring.Medium: "it may be phishing",
	scoring.High:   "it is probably phishing",
}

// explain writes a verdict for someone with no training.
func explain(w io.Writer, s scanned) error {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n  Score %d of 100, %s: %s.\n", printable(s.Path), s.Score, s.Level, outlook[s.Level])
	for _, r := range s.Reasons {
		fmt.Fprintf(&b, "  %-8s %s (%s)\n", strength(r.Weight), printable(r.Text), r.Code)
		if len(r.Phrases) > 0 {
			fmt.Fprintf(&b, "  %-8s It says: \"%s\"\n", "", printable(strings.Join(r.Phrases, `", "`)))
		}
	}
	if s.Level != scoring.Low && len(s.Reasons) > 0 {
		strongest, _ := scoring.Lookup(s.Reasons[0].Code)
		fmt.Fprintf(&b, "  What to do: %s\n", strongest.Advice)
	}
	_, err := fmt.Fprintln(w, b.String())
	return err
}

func strength(weight float64) string {
	switch {
	case weight >= 1.5:
		return "Strong:"
	case weight >= 0.6:
		return "Some:"
	case weight >= 0:
		return "Slight:"
	}
	return "Good:"
}

// printable keeps text from mail or file names from driving the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, s)
}

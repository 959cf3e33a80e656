package links

import "io"

// Feed is a site's list of known phishing URLs and domains. The zero value is
// an empty feed.
type Feed struct{}

// Add reads one feed file.
func (f *Feed) Add(r io.Reader) error { return nil }

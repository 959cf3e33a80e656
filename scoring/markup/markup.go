// Package markup reduces HTML and SVG to what a reader sees and can follow.
package markup

import (
	"context"

	"phishmark/scoring/message"
)

// Link is somewhere a reader can be taken.
type Link struct {
	Target string // as written, with entities decoded
	Text   string // visible text of the anchor
	Image  bool   // the anchor holds an image, or is an image-map area
	Form   bool   // a form's action
	Auto   bool   // followed with no click, as by meta refresh
	Hidden bool   // an anchor that a reader can neither see nor click
}

// Page is a rendered document.
type Page struct {
	Text     string // visible text, one line a block
	Hidden   string // invisible text, less one short leading preheader and its padding
	Splits   int    // times that hidden letters were put inside a visible word
	Base     string // the first <base href>
	Links    []Link
	Images   []string // src of each visible image, without tracking pixels; data: URLs included
	Password bool     // has a field for a password or card number
	Active   bool     // has script, event handlers, frames, or embedded objects or HTML
	Limit    message.Limit
}

// Read renders UTF-8 markup. It stops early once ctx is done.
func Read(ctx context.Context, src []byte) Page { return Page{} }

// Package attachment judges files by name and content, whatever type they
// declare. It reads within limits and runs nothing.
package attachment

import (
	"context"

	"phishmark/scoring/markup"
	"phishmark/scoring/message"
)

// Report is what one file holds. Archives report on their members too.
type Report struct {
	Name       string
	Disguised  bool // a dangerous ending behind a harmless one, padding or a right-to-left trick
	Wrapped    bool // an archive named like a document, such as report.pdf.zip
	Executable bool
	Macro      bool
	HTML       bool // an HTML file, or an SVG with script, links or embedded HTML
	Encrypted  bool // an archive or Office file that needs a password
	Password   bool // holds a form field for a password
	Archive    bool
	Image      bool
	PDF        bool
	Calendar   bool
	Links      []markup.Link // from PDFs, HTML, SVG, Office files and calendar invites
	QR         []string      // payloads of QR codes
	Text       string        // visible text of HTML, SVG and calendar files
	Limit      message.Limit
}

// Inspect reports on the files of one message, in order. Its limits apply to
// all of them together. It stops early once ctx is done.
func Inspect(ctx context.Context, files []message.File) []Report { return nil }

// FromDataURL turns a data: URL into a file, for images embedded in HTML.
func FromDataURL(url string) (message.File, bool) { return message.File{}, false }

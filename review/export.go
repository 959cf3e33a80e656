package review

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"phishmark/review/store"
)

// ExportJSON writes the records that match f as JSON Lines, oldest first.
func ExportJSON(ctx context.Context, w io.Writer, s *store.Store, by store.Actor, f store.Filter) error {
	out := bufio.NewWriter(w)
	err := s.Export(ctx, by, f, func(r store.Record) error {
		line, err := json.Marshal(r)
		if err != nil {
			return err
		}
		_, err = out.Write(append(escapeControls(line), '\n'))
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// escapeControls escapes DEL and the C1 controls, which JSON allows bare but a
// terminal may obey.
func escapeControls(line []byte) []byte {
	out := make([]byte, 0, len(line)+1)
	for _, c := range string(line) {
		if unicode.IsControl(c) {
			out = strconv.AppendInt(append(out, `\u00`...), int64(c), 16)
		} else {
			out = append(out, string(c)...)
		}
	}
	return out
}

var csvColumns = []string{"id", "time", "source", "campaign", "score", "level", "model", "reasons",
	"label", "reviewer", "note", "from", "subject", "links", "attachments", "text"}

// ExportCSV writes the records that match f as CSV, oldest first.
func ExportCSV(ctx context.Context, w io.Writer, s *store.Store, by store.Actor, f store.Filter) error {
	out := csv.NewWriter(w)
	if err := out.Write(csvColumns); err != nil {
		return err
	}
	err := s.Export(ctx, by, f, func(r store.Record) error {
		var reasons, links []string
		for _, reason := range r.Reasons {
			reasons = append(reasons, string(reason.Code))
		}
		for _, link := range r.Links {
			links = append(links, link.Target)
		}
		row := []string{
			strconv.FormatInt(r.ID, 10), r.Time.Format(time.RFC3339), string(r.Source), r.Campaign.String(),
			strconv.Itoa(r.Score), string(r.Level), r.Model, strings.Join(reasons, " "),
			string(r.Label), r.Reviewer, r.Note, r.From, r.Subject,
			strings.Join(links, " "), strings.Join(r.Attachments, " | "), r.Evidence.Text,
		}
		for i, cell := range row {
			row[i] = SafeCell(cell)
		}
		return out.Write(row)
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// SafeCell returns text that a spreadsheet will not take for a formula. Where
// the comma is a decimal mark, spreadsheets split lines at semicolons instead,
// so a formula is disarmed after one of those too. Controls become spaces.
func SafeCell(text string) string {
	var cell strings.Builder
	starting := true
	for _, c := range text {
		if unicode.IsControl(c) {
			c = ' '
		}
		if starting && strings.ContainsRune("=+-@＝＋－＠", c) {
			cell.WriteByte('\'')
		}
		cell.WriteRune(c)
		starting = c == ';' || starting && (c == '"' || unicode.IsSpace(c))
	}
	return cell.String()
}

package evaluate

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"strings"
	"text/tabwriter"
)

// WriteJSON writes the report as one line of JSON.
func (r Report) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

// WriteSummary writes the figures for all the mail together, for a terminal.
func (r Report) WriteSummary(w io.Writer) error {
	return writeTables(w, r.headline()+"\n", r.overview())
}

// WriteText writes the whole report for a terminal.
func (r Report) WriteText(w io.Writer) error {
	if err := writeTables(w, r.headline()+"\n", append(r.overview(), r.details()...)); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, list := range r.mistakeLists() {
		if len(list.Mistakes) > 0 {
			fmt.Fprintf(out, "\n%s\n", list.Title)
		}
		for _, m := range list.Mistakes {
			fmt.Fprintf(out, "  %3d  %s\n       Subject: %s\n", m.Score, m.Path, m.Subject)
			for _, reason := range m.Reasons {
				fmt.Fprintf(out, "       %+.1f %s: %s", reason.Weight, reason.Code, reason.Text)
				if len(reason.Phrases) > 0 {
					fmt.Fprintf(out, " (%s)", strings.Join(reason.Phrases, "; "))
				}
				fmt.Fprintln(out)
			}
		}
	}
	return out.Flush()
}

// WriteComparison sets two models' reports on the same mail side by side.
func WriteComparison(w io.Writer, current, candidate Report) error {
	names := []string{"Current model", "New model"}
	return writeTables(w, "", []table{
		decisionTable("Marked medium or high", names, current.Medium, candidate.Medium),
		decisionTable("Marked high", names, current.High, candidate.High),
		rankingTable(names, current, candidate),
	})
}

func writeTables(w io.Writer, heading string, tables []table) error {
	buffer := bufio.NewWriter(w) // keeps the first error until it is flushed
	out := tabwriter.NewWriter(buffer, 0, 0, 2, ' ', 0)
	fmt.Fprint(out, heading)
	for _, t := range tables {
		fmt.Fprintf(out, "\n%s\n  %s\n", t.Title, strings.Join(t.Header, "\t"))
		for _, row := range t.Rows {
			fmt.Fprint(out, "  ", row[0])
			for _, c := range row[1:] {
				fmt.Fprint(out, "\t", c)
			}
			fmt.Fprintln(out)
		}
		if t.Note != "" {
			fmt.Fprintf(out, "  %s\n", t.Note)
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return buffer.Flush()
}

//go:embed report.html
var reportPage string

// WriteHTML writes the report, with its plots, as one page that loads nothing
// and runs no script.
func (r Report) WriteHTML(w io.Writer) error {
	page, err := template.New("report").Parse(reportPage)
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		Headline          string
		Overview, Details []table
		Plots             []plot
		Lists             []mistakeList
	}{r.headline(), r.overview(), r.details(), r.plots(), r.mistakeLists()})
}

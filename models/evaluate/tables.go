package evaluate

import (
	"fmt"
	"strconv"
	"strings"
)

// table is a section of the report, laid out once for both text and HTML.
type table struct {
	Title, Note string
	Header      []string
	Rows        [][]cell // each starts with its name
}

type cell struct{ Text, Interval string }

func (c cell) String() string { return strings.TrimSpace(c.Text + " " + c.Interval) }

func plain(text string) cell { return cell{Text: text} }
func number(n int) cell      { return plain(strconv.Itoa(n)) }

func (e *Estimate) format(scale float64, decimals int, unit string) cell {
	if e == nil {
		return plain("-")
	}
	return cell{
		fmt.Sprintf("%.*f%s", decimals, e.Value*scale, unit),
		fmt.Sprintf("(%.*f-%.*f)", decimals, e.Low*scale, decimals, e.High*scale),
	}
}

func percent(e *Estimate) cell     { return e.format(100, 1, "%") }
func finePercent(e *Estimate) cell { return e.format(100, 2, "%") }
func fraction(e *Estimate) cell    { return e.format(1, 3, "") }

func (t *table) add(name string, cells ...cell) {
	t.Rows = append(t.Rows, append([]cell{plain(name)}, cells...))
}

func (r Report) headline() string {
	line := fmt.Sprintf("%d messages: %d phishing, %d legitimate", r.Messages, r.Phish, r.Legit)
	if r.Unscored > 0 {
		line += fmt.Sprintf(" (%d not scored)", r.Unscored)
	}
	if r.Model != "" {
		line = "Model " + r.Model + " on " + line
	}
	return line + ". Brackets hold 95% confidence intervals."
}

// overview is the figures for all the mail together.
func (r Report) overview() []table {
	tables := []table{
		decisionTable("Marking", []string{"Medium or high", "High"}, r.Medium, r.High),
		rankingTable([]string{"Value"}, r),
	}
	if l := r.Latency; l != nil {
		t := table{Title: "Latency", Note: "Reading and judging a message, with every core busy.", Header: []string{"Measure", "Milliseconds"}}
		t.add("Mean", plain(fmt.Sprintf("%.3f", l.Mean)))
		t.add("Median", fraction(&l.P50))
		t.add("95th percentile", fraction(&l.P95))
		t.add("99th percentile", fraction(&l.P99))
		t.add("Longest", plain(fmt.Sprintf("%.3f", l.Max)))
		tables = append(tables, t)
	}
	return tables
}

// addAcross adds a row with a cell for each column.
func addAcross[T any](t *table, name string, columns []T, value func(T) cell) {
	var cells []cell
	for _, column := range columns {
		cells = append(cells, value(column))
	}
	t.add(name, cells...)
}

func decisionTable(title string, names []string, columns ...Decision) table {
	t := table{Title: title, Header: append([]string{"Measure"}, names...)}
	row := func(name string, value func(Decision) cell) { addAcross(&t, name, columns, value) }
	row("Accuracy", func(d Decision) cell { return percent(d.Accuracy) })
	row("False-positive rate", func(d Decision) cell { return finePercent(d.FalsePositiveRate) })
	row("Phishing recall", func(d Decision) cell { return percent(d.Phish.Recall) })
	row("Phishing precision", func(d Decision) cell { return percent(d.Phish.Precision) })
	row("Phishing F1", func(d Decision) cell { return fraction(d.Phish.F1) })
	row("Legitimate recall", func(d Decision) cell { return percent(d.Legit.Recall) })
	row("Legitimate precision", func(d Decision) cell { return percent(d.Legit.Precision) })
	row("Legitimate F1", func(d Decision) cell { return fraction(d.Legit.F1) })
	row("Phishing missed", func(d Decision) cell { return number(d.Confusion.FalseNegatives) })
	row("False alarms", func(d Decision) cell { return number(d.Confusion.FalsePositives) })
	return t
}

func rankingTable(names []string, columns ...Report) table {
	t := table{Title: "Ranking and calibration", Header: append([]string{"Measure"}, names...)}
	if legit := columns[0].Legit; legit > 0 && legit < 1000 {
		t.Note = fmt.Sprintf("With %d legitimate messages, 0.1%% false positives means none.", legit)
	}
	addAcross(&t, "AUC", columns, func(r Report) cell { return fraction(r.AUC) })
	addAcross(&t, "Recall at 1% false positives", columns, func(r Report) cell { return percent(r.RecallAt1) })
	addAcross(&t, "Recall at 0.1% false positives", columns, func(r Report) cell { return percent(r.RecallAtTenth) })
	addAcross(&t, "Calibration error", columns, func(r Report) cell { return fraction(r.CalibrationError) })
	return t
}

// details is the figures for parts of the mail, and for each signal.
func (r Report) details() []table {
	var tables []table
	for _, slicing := range r.Slices {
		by := strings.ReplaceAll(slicing.By, "_", " ")
		t := table{Title: "By " + by, Header: []string{
			strings.ToUpper(by[:1]) + by[1:], "Phishing", "Recall", "At high", "Legitimate", "False positives", "At high", "Accuracy",
		}}
		for _, s := range slicing.Slices {
			t.add(s.Name, number(s.Phish), percent(s.Medium.Recall), percent(s.High.Recall),
				number(s.Legit), finePercent(s.Medium.FalsePositiveRate), finePercent(s.High.FalsePositiveRate), percent(s.Medium.Accuracy))
		}
		tables = append(tables, t)
	}
	if len(r.Codes) > 0 {
		t := table{Title: "Reason codes", Note: "The share of each label that a code fired on.", Header: []string{"Code", "Phishing", "Legitimate"}}
		for _, c := range r.Codes {
			t.add(string(c.Code), percent(c.Phish), finePercent(c.Legit))
		}
		tables = append(tables, t)
	}
	if len(r.Cues) > 0 {
		t := table{Title: "Detected cues against annotated ones", Header: []string{"Cue", "Annotated", "Precision", "Recall", "F1"}}
		for _, c := range r.Cues {
			t.add(c.Cue, number(c.Confusion.TruePositives+c.Confusion.FalseNegatives), percent(c.Precision), percent(c.Recall), fraction(c.F1))
		}
		tables = append(tables, t)
	}
	return tables
}

type mistakeList struct {
	Title    string
	Mistakes []Mistake
}

func (r Report) mistakeLists() []mistakeList {
	return []mistakeList{{"Worst false alarms", r.FalseAlarms}, {"Worst misses", r.Misses}}
}

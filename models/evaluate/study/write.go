package study

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"
)

// WriteJSON writes a line for each result.
func WriteJSON(w io.Writer, results []Result) error {
	out := json.NewEncoder(w)
	for _, r := range results {
		if err := out.Encode(r); err != nil {
			return err
		}
	}
	return nil
}

// WriteText writes the results as a table.
func WriteText(w io.Writer, results []Result) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "Classifier\tFeatures\tAccuracy\tSD\tPrecision\tRecall\tF1\tAUC")
	for _, r := range results {
		fmt.Fprintf(out, "%s\t%s\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\n",
			r.Classifier, r.Features, r.Accuracy.Mean, r.Accuracy.SD, r.Precision, r.Recall, r.F1, r.AUC)
	}
	return out.Flush()
}

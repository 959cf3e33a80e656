package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/google/renameio/v2"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"phishmark/models"
	"phishmark/models/corpus"
	"phishmark/models/evaluate"
	"phishmark/models/train"
	"phishmark/scoring"
	"phishmark/scoring/model"
)

// training holds the flags of "train".
type training struct {
	train.Options
	out, base, report string
	columns           map[string]string
	adapt, force      bool
}

func init() {
	cmd := &cobra.Command{
		Use:   "train --out FILE PATH...",
		Short: "Build a model from labelled mail, or adapt one to your own",
		Long: `Build a model from labelled mail, or with --adapt correct one for your own.

A PATH is a folder that holds "phish" and "legit" folders, phish=PATH or
legit=PATH, a CSV file, or a file written by "review export".`,
		Example: `  phishmark train --adapt --out site.model labels.jsonl
  phishmark train --adapt --out site.model phish=reported.mbox legit=Maildir
  phishmark train --classifier svm --split group --out new.model mail/`,
		Args: cobra.MinimumNArgs(1),
	}
	load := configFlags(cmd, false)
	t := training{Options: train.Defaults}
	flags := cmd.Flags()
	own := domainFlag(cmd)
	flags.StringVarP(&t.out, "out", "o", "", "the model `file` to write")
	flags.BoolVar(&t.adapt, "adapt", false, "correct the current model instead of building a new one")
	flags.StringVar(&t.base, "model", "", "with --adapt, the current model's `file`, in place of the configured or embedded one")
	flags.BoolVar(&t.force, "force", false, "with --adapt, write the model even if it is no better")
	flags.StringVar((*string)(&t.Classifier), "classifier", string(t.Classifier), "the text classifier: lr, svm or rf")
	flags.IntVar(&t.Chars, "char-ngrams", t.Chars, "also use runs of this many characters within words (0 for none)")
	flags.Float64Var(&t.Prior, "prior", t.Prior, "the share of phishing that the probabilities assume")
	flags.StringVar((*string)(&t.By), "split", "", "what is held out together: group, source or time (default source, or group with few sources)")
	flags.IntVar(&t.Folds, "folds", t.Folds, "how many parts take turns as held-out mail; 1 splits once into train, validation and test")
	flags.Uint64Var(&t.Seed, "seed", t.Seed, "the same seed and mail give the same file")
	flags.StringToStringVar(&t.columns, "column", nil, "the CSV column of a field, as `field=name` (repeatable)")
	flags.StringVar(&t.report, "report", "", "also write the held-out figures to this JSON `file`")
	_ = cmd.MarkFlagRequired("out") // the flag exists
	for _, name := range []string{"classifier", "char-ngrams", "prior", "split", "folds"} {
		cmd.MarkFlagsMutuallyExclusive("adapt", name)
	}
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		cfg, err := load()
		if err != nil {
			return err
		}
		own(cfg)
		site, err := cfg.Site()
		if err != nil {
			return err
		}
		t.base = cmp.Or(t.base, cfg.Model)
		if t.By == corpus.ByTime && !flags.Changed("folds") {
			t.Folds = 1
		}
		return t.run(cmd, site, paths)
	}
	root.AddCommand(cmd)
}

func (t training) run(cmd *cobra.Command, site scoring.Site, paths []string) error {
	debug.SetMemoryLimit(3 << 30)
	early := t.Options
	early.By = cmp.Or(t.By, corpus.ByGroup)
	if err := early.Check(); err != nil {
		return err
	}
	// Reading needs no model, so training works when the embedded one is stale.
	reader, err := scoring.New(nil, site)
	if err != nil {
		return err
	}
	bar := progress("Reading", -1)
	examples, err := corpus.Load(cmd.Context(), reader, paths, corpus.Options{Columns: t.columns, Progress: func() { _ = bar.Add(1) }})
	_ = bar.Finish()
	if err != nil {
		return err
	}
	read := len(examples)
	examples = corpus.Dedupe(examples)
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Read %d messages, of which %d are duplicates.\n\n", read, read-len(examples))

	build := t.build
	if t.adapt {
		build = t.correct
	}
	m, report, err := build(out, site, examples)
	if err != nil {
		return err
	}
	file, err := m.Encode()
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(t.out, file, 0o644); err != nil {
		return fmt.Errorf("writing the model: %w", err)
	}
	fmt.Fprintf(out, "\nWrote model %s to %s.\n", m.Version(), t.out)
	if t.report == "" {
		return nil
	}
	report.Model = m.Version()
	return writeReport(t.report, report.WriteJSON)
}

func (t training) build(out io.Writer, site scoring.Site, examples []corpus.Example) (*model.Model, evaluate.Report, error) {
	if t.By == "" {
		t.By = train.SplitFor(examples, t.Folds)
	}
	bar := progress("Fitting", t.Steps())
	t.Progress = func() { _ = bar.Add(1) }
	m, held, err := train.Train(examples, t.Options)
	_ = bar.Finish()
	if err != nil {
		return nil, evaluate.Report{}, err
	}
	report, err := measureHeldOut(site, held)
	if err != nil {
		return nil, report, err
	}
	fmt.Fprintf(out, "On mail held out by %s:\n\n", t.By)
	return m, report, report.WriteText(out)
}

// correct adapts the current model, and refuses a result that is worse.
func (t training) correct(out io.Writer, site scoring.Site, examples []corpus.Example) (*model.Model, evaluate.Report, error) {
	var none evaluate.Report
	current, err := models.Load(t.base)
	if err != nil {
		return nil, none, err
	}
	anchors, err := train.Anchors()
	if err != nil {
		return nil, none, err
	}
	m, held, err := train.Adapt(current, examples, anchors, t.Seed)
	if err != nil {
		return nil, none, err
	}
	after, err := measureHeldOut(site, held)
	if err != nil {
		return nil, none, err
	}
	for i := range held {
		held[i].Model = current
	}
	before, err := measureHeldOut(site, held)
	if err != nil {
		return nil, none, err
	}
	fmt.Fprint(out, "On your mail, each message held out in turn:\n\n")
	if err := evaluate.WriteComparison(out, before, after); err != nil {
		return nil, none, err
	}
	if mistakes(after) > mistakes(before) && !t.force {
		return nil, none, errors.New("the adapted model makes more mistakes than the current one, so it was not written; check the labels, or use --force")
	}
	return m, after, nil
}

func mistakes(r evaluate.Report) int {
	return r.Medium.Confusion.FalsePositives + r.Medium.Confusion.FalseNegatives
}

func measureHeldOut(site scoring.Site, held []train.Prediction) (evaluate.Report, error) {
	scorers := map[*model.Model]*scoring.Scorer{}
	outcomes := make([]evaluate.Outcome, len(held))
	for i, p := range held {
		if scorers[p.Model] == nil {
			scorer, err := scoring.New(p.Model, site)
			if err != nil {
				return evaluate.Report{}, err
			}
			scorers[p.Model] = scorer
		}
		outcomes[i] = evaluate.Rejudge(scorers[p.Model], p.Example)
	}
	return evaluate.Measure(outcomes), nil
}

// progress returns a bar for so many steps, or -1 if their number is unknown.
// It shows only on a terminal.
func progress(doing string, steps int) *progressbar.ProgressBar {
	return progressbar.NewOptions(steps, progressbar.OptionSetDescription(doing), progressbar.OptionShowCount(),
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}

// writeReport writes a file that only its owner may read, since it quotes subjects.
func writeReport(path string, write func(io.Writer) error) error {
	var report bytes.Buffer
	if err := write(&report); err != nil {
		return err
	}
	if err := os.WriteFile(path, report.Bytes(), 0o600); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

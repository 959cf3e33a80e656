// Package train builds models from labelled mail.
package train

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"phishmark/models/corpus"
	"phishmark/scoring/model"
)

// Classifier names a kind of text classifier.
type Classifier string

// The text classifiers.
const (
	Logistic Classifier = "lr"
	SVM      Classifier = "svm"
	Forest   Classifier = "rf"
)

// Options shape a model.
type Options struct {
	Classifier Classifier
	Chars      int     // length of character n-grams, or 0 for none
	Prior      float64 // the share of phishing that probabilities assume
	By         corpus.By
	Seed       uint64

	// Folds is how many parts take turns as held-out mail. With 1, the mail is
	// split once into training, validation and test parts.
	Folds int

	// Progress, if set, is called after each of Steps() steps.
	Progress func()
}

// Defaults are the options of the shipped model.
var Defaults = Options{Classifier: Logistic, Prior: 0.25, By: corpus.BySource, Folds: 10, Seed: 1}

// Steps returns how many times training reports progress.
func (o Options) Steps() int {
	if o.Folds == 1 {
		return 1
	}
	return o.Folds + 1
}

// Check reports the first option that is out of range.
func (o Options) Check() error {
	switch {
	case o.Classifier != Logistic && o.Classifier != SVM && o.Classifier != Forest:
		return fmt.Errorf("unknown classifier %q: choose lr, svm or rf", o.Classifier)
	case o.By != corpus.ByGroup && o.By != corpus.BySource && o.By != corpus.ByTime:
		return fmt.Errorf("unknown split %q: choose group, source or time", o.By)
	case o.Chars != 0 && (o.Chars < 3 || o.Chars > model.MaxChars):
		return fmt.Errorf("character n-grams of length %d: choose 3 to %d, or 0 for none", o.Chars, model.MaxChars)
	case !(o.Prior > 0 && o.Prior < 1):
		return fmt.Errorf("prior %v is not between 0 and 1", o.Prior)
	case o.Folds < 1 || o.Folds == 2 || o.Folds > maxFolds:
		return fmt.Errorf("%d folds: choose 3 to %d, or 1 for a single split", o.Folds, maxFolds)
	case o.By == corpus.ByTime && o.Folds != 1:
		return errors.New("a split by time needs a single fold, or later mail would help to predict earlier mail")
	}
	return nil
}

const maxFolds = 100

// Prediction is the verdict on a message by a model that was not fitted to it.
type Prediction struct {
	corpus.Example
	Model *model.Model
}

// Train fits a model to examples whose duplicates have been grouped, and pairs
// held-out mail with the model to measure it by.
func Train(examples []corpus.Example, opts Options) (*model.Model, []Prediction, error) {
	if err := opts.Check(); err != nil {
		return nil, nil, err
	}
	if opts.Progress == nil {
		opts.Progress = func() {}
	}
	if opts.Folds == 1 {
		return trainOnce(examples, opts)
	}
	return trainInTurns(examples, opts)
}

// trainOnce fits the text to the training part and the stack to the validation
// part, which leaves the test part unseen.
func trainOnce(examples []corpus.Example, opts Options) (*model.Model, []Prediction, error) {
	training, validation, test, err := corpus.Split(examples, opts.By, opts.Seed)
	if err != nil {
		return nil, nil, err
	}
	m := &model.Model{Text: fitText(prepare(training, opts.Chars), opts)}
	samples := prepare(validation, opts.Chars)
	margins := make([]float64, len(samples))
	parallel(len(samples), func(i int) { margins[i] = m.Text.Worst(samples[i].texts).Margin })
	m.Parameters = fitStack(samples, margins, opts.Prior)
	m.Info = info(slices.Concat(training, validation), opts)
	opts.Progress()
	predictions := make([]Prediction, len(test))
	for i, e := range test {
		predictions[i] = Prediction{e, m}
	}
	return m, predictions, nil
}

// trainInTurns uses all the mail. Each fold's margins come from a classifier
// fitted to the others, so the stack learns how far text can be trusted on mail
// from elsewhere.
func trainInTurns(examples []corpus.Example, opts Options) (*model.Model, []Prediction, error) {
	folds := corpus.Folds(examples, opts.Folds, opts.By, opts.Seed)
	for fold := range opts.Folds {
		if rest := info(pick(examples, func(i int) bool { return folds[i] != fold }), opts); rest.Phish == 0 || rest.Legit == 0 {
			return nil, nil, fmt.Errorf("too little mail to split by %s: each label needs at least two %ss", opts.By, opts.By)
		}
	}
	samples := prepare(examples, opts.Chars)
	margins := make([]float64, len(samples))
	turns := make([]model.Model, opts.Folds+1) // the last holds nothing out
	parallel(len(turns), func(turn int) {
		turns[turn].Text = fitText(pick(samples, func(i int) bool { return folds[i] != turn }), opts)
		for i, s := range samples {
			if folds[i] == turn {
				margins[i] = turns[turn].Text.Worst(s.texts).Margin
			}
		}
		opts.Progress()
	})
	parallel(len(turns), func(turn int) {
		fitted := func(i int) bool { return folds[i] != turn }
		turns[turn].Parameters = fitStack(pick(samples, fitted), pick(margins, fitted), opts.Prior)
	})
	m := &turns[opts.Folds]
	m.Info = info(examples, opts)
	predictions := make([]Prediction, len(examples))
	for i, e := range examples {
		predictions[i] = Prediction{e, &turns[folds[i]]}
	}
	return m, predictions, nil
}

func info(examples []corpus.Example, opts Options) model.Info {
	phish := len(pick(examples, func(i int) bool { return examples[i].Phish }))
	return model.Info{Classifier: string(opts.Classifier), Prior: opts.Prior, Seed: opts.Seed, Phish: phish, Legit: len(examples) - phish}
}

func pick[T any](all []T, keep func(i int) bool) []T {
	var out []T
	for i, x := range all {
		if keep(i) {
			out = append(out, x)
		}
	}
	return out
}

// parallel calls do with 0 to n-1, on all cores.
func parallel(n int, do func(i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	wg.Wait()
}

// SplitFor returns the hardest split that the mail allows: by source if each
// label has a source for every fold, and else by group.
func SplitFor(examples []corpus.Example, folds int) corpus.By {
	sources := [2]map[string]bool{{}, {}}
	for _, e := range examples {
		sources[label(e.Phish)][e.Source] = true
	}
	if min(len(sources[0]), len(sources[1])) >= max(folds, 3) {
		return corpus.BySource
	}
	return corpus.ByGroup
}

package train

import (
	"fmt"
	"math"
	"slices"

	"phishmark/models/corpus"
	"phishmark/scoring/model"
)

const (
	adaptFolds = 4

	// adaptStiffness lets a handful of like messages move their own score by
	// several levels, while a word that they share with other mail moves little.
	adaptStiffness = 0.05

	// anchorWeight makes the anchors yield where a site's labels disagree.
	anchorWeight = 0.5
)

// Adapt returns base with a correction for a site's own labelled mail, in place
// of any that it had, and pairs each message with a model that was adapted
// without it. The weights of the signals stay as they are. anchors are mail of
// both labels whose scores should not move: without them, labels of only one
// kind would shift every score.
func Adapt(base *model.Model, examples, anchors []corpus.Example, seed uint64) (*model.Model, []Prediction, error) {
	if len(examples) < adaptFolds {
		return nil, nil, fmt.Errorf("adapting needs at least %d different labelled messages, and there are %d", adaptFolds, len(examples))
	}
	site, held := prepare(examples, 0), prepare(anchors, 0)
	// What is learnt from one copy of a mailing is meant for its other copies,
	// so here it is messages that are held out, not groups.
	single := slices.Clone(examples)
	for i := range single {
		single[i].Group = 0
	}
	folds := corpus.Folds(single, adaptFolds, corpus.ByGroup, seed)
	turns := make([]*model.Model, adaptFolds+1)
	parallel(len(turns), func(turn int) {
		turns[turn] = adapt(base, pick(site, func(i int) bool { return folds[i] != turn }), held)
	})
	predictions := make([]Prediction, len(examples))
	for i, e := range examples {
		predictions[i] = Prediction{e, turns[folds[i]]}
	}
	return turns[adaptFolds], predictions, nil
}

func adapt(base *model.Model, site, anchors []sample) *model.Model {
	all := slices.Concat(site, anchors)
	for i := range all {
		all[i].Group = 0
	}
	correction := &model.TextModel{Vectoriser: vocabulary(all, 0, 2, 1), Linear: &model.Linear{}}
	columns := make([]column, len(correction.Terms))
	for j := range columns {
		columns[j] = column{stiffness: adaptStiffness, least: math.Inf(-1)}
	}
	var p problem
	for i, s := range all {
		worst := base.Text.Worst(s.texts)
		offset := logOdds(base.Parameters, s.Evidence, worst.Margin)
		target, weight := float64(label(s.Phish)), 1.0
		if i >= len(site) {
			target, weight = model.Sigmoid(offset), anchorWeight
		}
		p.offset, p.target, p.weight = append(p.offset, offset), append(p.target, target), append(p.weight, weight)
		e := correction.Encode(worst.Text)
		v := e.Vector(0, len(worst.Text.Words))
		for k, j := range v.Index {
			columns[j].add(i, float64(v.Value[k]))
		}
		e.Release()
	}
	for _, w := range p.solve(columns) {
		correction.Linear.Weights = append(correction.Linear.Weights, float32(w))
	}
	m := &model.Model{Parameters: base.Parameters, Text: base.Text, Site: correction}
	m.Info.Adapted = len(site)
	return m
}

package evaluate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// ranking is the mail at each distinct score, from the highest down.
type ranking []tier

type tier struct {
	score        float64
	phish, legit int
}

func rank(outcomes []Outcome) ranking {
	scores, phish := make([]float64, len(outcomes)), make([]bool, len(outcomes))
	for i, o := range outcomes {
		scores[i], phish[i] = o.Verdict.Probability, o.Phish
	}
	return newRanking(scores, phish)
}

func newRanking(scores []float64, phish []bool) ranking {
	singles := make(ranking, len(scores))
	for i, score := range scores {
		singles[i] = tier{score, count(phish[i]), count(!phish[i])}
	}
	slices.SortFunc(singles, func(a, b tier) int { return cmp.Compare(b.score, a.score) })
	var r ranking
	for _, t := range singles {
		if len(r) == 0 || r[len(r)-1].score != t.score {
			r = append(r, tier{score: t.score})
		}
		r[len(r)-1].phish += t.phish
		r[len(r)-1].legit += t.legit
	}
	return r
}

func (r ranking) totals() (phish, legit int) {
	for _, t := range r {
		phish, legit = phish+t.phish, legit+t.legit
	}
	return phish, legit
}

// AUC is the chance that a phishing message scores above a legitimate one, with
// ties counting half. It is NaN unless there are both.
func AUC(scores []float64, phish []bool) float64 { return newRanking(scores, phish).auc() }

func (r ranking) auc() float64 {
	var pairs float64
	phish, legit := 0, 0
	for _, t := range r {
		pairs += float64(t.legit) * (float64(phish) + float64(t.phish)/2)
		phish, legit = phish+t.phish, legit+t.legit
	}
	return pairs / (float64(phish) * float64(legit))
}

// recallAt measures recall at the lowest threshold that keeps to a
// false-positive rate.
func recallAt(rate float64) func(ranking) float64 {
	return func(r ranking) float64 {
		phish, legit := r.totals()
		if legit == 0 {
			return math.NaN()
		}
		caught, alarms := 0, 0
		for _, t := range r {
			if alarms += t.legit; float64(alarms)/float64(legit) > rate {
				break
			}
			caught += t.phish
		}
		return float64(caught) / float64(phish)
	}
}

// bin sums the mail in one tenth of the range of probabilities.
type bin struct {
	messages, phish int
	expected        float64
}

func (r ranking) bins() (bins [10]bin) {
	for _, t := range r {
		b := &bins[max(0, min(int(t.score*10), 9))]
		b.messages += t.phish + t.legit
		b.phish += t.phish
		b.expected += t.score * float64(t.phish+t.legit)
	}
	return bins
}

// calibrationError is the mean gap between the probability given and the share
// of phishing found, over the bins. Mail of one label has no share to compare.
func (r ranking) calibrationError() float64 {
	phish, legit := r.totals()
	if phish == 0 || legit == 0 {
		return math.NaN()
	}
	var gap float64
	for _, b := range r.bins() {
		gap += math.Abs(b.expected - float64(b.phish))
	}
	return gap / float64(phish+legit)
}

// bootstrap estimates statistics with percentile intervals, resampling each
// label apart. A statistic that is NaN has no estimate.
func (r ranking) bootstrap(statistics ...func(ranking) float64) []*Estimate {
	const resamples = 500
	var phish, legit []int // the tier of each message
	for i, t := range r {
		phish = append(phish, slices.Repeat([]int{i}, t.phish)...)
		legit = append(legit, slices.Repeat([]int{i}, t.legit)...)
	}
	random := rand.New(rand.NewPCG(1, 1))
	values := make([][]float64, len(statistics))
	sample := make(ranking, len(r))
	for range resamples {
		for i, t := range r {
			sample[i] = tier{score: t.score}
		}
		for range phish {
			sample[phish[random.IntN(len(phish))]].phish++
		}
		for range legit {
			sample[legit[random.IntN(len(legit))]].legit++
		}
		for i, statistic := range statistics {
			values[i] = append(values[i], statistic(sample))
		}
	}
	estimates := make([]*Estimate, len(statistics))
	for i, statistic := range statistics {
		if value := statistic(r); !math.IsNaN(value) {
			slices.Sort(values[i])
			estimates[i] = &Estimate{value, min(value, quantile(values[i], 0.025)), max(value, quantile(values[i], 0.975))}
		}
	}
	return estimates
}

// Curves are the data of the plots. They are empty without mail of both labels.
type Curves struct {
	Thresholds  []Threshold `json:"thresholds"` // the ROC and precision-recall curves
	Calibration []Bin       `json:"calibration"`
}

// Threshold is the effect of marking mail from one probability up.
type Threshold struct {
	Probability       float64 `json:"probability"`
	FalsePositiveRate float64 `json:"false_positive_rate"`
	Recall            float64 `json:"recall"`
	Precision         float64 `json:"precision"`
}

// Bin is mail of similar probability, and the share of it that was phishing.
type Bin struct {
	Messages    int      `json:"messages"`
	Probability float64  `json:"probability"`
	Phish       Estimate `json:"phish"`
}

func (r ranking) curves() Curves {
	c := Curves{[]Threshold{}, []Bin{}}
	phish, legit := r.totals()
	if phish == 0 || legit == 0 {
		return c
	}
	var caught, alarms float64
	var last Threshold
	for i, t := range r {
		caught, alarms = caught+float64(t.phish), alarms+float64(t.legit)
		point := Threshold{t.score, alarms / float64(legit), caught / float64(phish), caught / (caught + alarms)}
		// A few hundred points are enough, spaced for a logarithmic axis.
		if i == len(r)-1 || point.Recall > last.Recall+0.004 || point.FalsePositiveRate > last.FalsePositiveRate*1.03 {
			c.Thresholds, last = append(c.Thresholds, point), point
		}
	}
	for _, b := range r.bins() {
		if b.messages > 0 {
			c.Calibration = append(c.Calibration, Bin{b.messages, b.expected / float64(b.messages), *proportion(b.phish, b.messages)})
		}
	}
	return c
}

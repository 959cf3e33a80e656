package evaluate

import (
	"fmt"
	"math"
)

// plot is a chart in SVG coordinates, in a square of plotSize.
type plot struct {
	Title, XLabel, YLabel string
	XTicks, YTicks        []tick
	Line, Guide           []point
	Dots                  []dot
}

const plotSize = 300

type tick struct {
	At    float64
	Label string
}

type point struct{ X, Y float64 }

// dot is a point with the interval of its height.
type dot struct {
	point
	Top, Bottom float64
	Label, Tip  string
}

// across and up turn a share of an axis into a coordinate.
func across(share float64) float64 { return math.Round(share*plotSize*10) / 10 }
func up(share float64) float64     { return across(1 - share) }

func newPlot(title, xLabel, yLabel string) plot {
	p := plot{Title: title, XLabel: xLabel, YLabel: yLabel}
	for percent := 0; percent <= 100; percent += 20 {
		label := fmt.Sprintf("%d%%", percent)
		p.XTicks = append(p.XTicks, tick{across(float64(percent) / 100), label})
		p.YTicks = append(p.YTicks, tick{up(float64(percent) / 100), label})
	}
	return p
}

func (p *plot) addDot(x float64, y *Estimate, label, tip string) {
	if y != nil {
		p.Dots = append(p.Dots, dot{point{across(x), up(y.Value)}, up(y.High), up(y.Low), label, tip + ": " + percent(y).String()})
	}
}

func (r Report) plots() []plot {
	if len(r.Curves.Thresholds) == 0 {
		return nil
	}
	return []plot{r.rocPlot(), r.precisionPlot(), r.calibrationPlot()}
}

// rocPlot has a logarithmic axis, since only low false-positive rates are of
// any use. Its left edge is no false positives at all.
func (r Report) rocPlot() plot {
	decades := int(math.Log10(2*float64(r.Legit))) + 1
	scale := func(rate float64) float64 { return max(0, 1+math.Log10(rate)/float64(decades)) }
	p := newPlot("ROC", "False-positive rate (logarithmic)", "Recall")
	p.XTicks = []tick{{0, "0"}}
	for decade := range decades {
		p.XTicks = append(p.XTicks, tick{across(scale(math.Pow10(-decade))), fmt.Sprintf("%g%%", math.Pow10(2-decade))})
	}
	p.Line = []point{{0, up(0)}}
	for _, t := range r.Curves.Thresholds {
		p.Line = append(p.Line, point{across(scale(t.FalsePositiveRate)), up(t.Recall)})
	}
	for step := range 51 {
		rate := math.Pow(10, -float64(decades*step)/50)
		p.Guide = append(p.Guide, point{across(scale(rate)), up(rate)})
	}
	p.addDot(scale(r.Medium.FalsePositiveRate.Value), r.Medium.Phish.Recall, "medium", "Recall")
	p.addDot(scale(r.High.FalsePositiveRate.Value), r.High.Phish.Recall, "high", "Recall")
	return p
}

func (r Report) precisionPlot() plot {
	p := newPlot("Precision and recall", "Recall", "Precision")
	p.Line = []point{{0, up(r.Curves.Thresholds[0].Precision)}}
	for _, t := range r.Curves.Thresholds {
		p.Line = append(p.Line, point{across(t.Recall), up(t.Precision)})
	}
	chance := up(float64(r.Phish) / float64(r.Messages))
	p.Guide = []point{{0, chance}, {plotSize, chance}}
	p.addDot(r.Medium.Phish.Recall.Value, r.Medium.Phish.Precision, "medium", "Precision")
	p.addDot(r.High.Phish.Recall.Value, r.High.Phish.Precision, "high", "Precision")
	return p
}

func (r Report) calibrationPlot() plot {
	p := newPlot("Calibration", "Probability given", "Share that was phishing")
	p.Guide = []point{{0, up(0)}, {plotSize, up(1)}}
	for _, b := range r.Curves.Calibration {
		p.Line = append(p.Line, point{across(b.Probability), up(b.Phish.Value)})
		p.addDot(b.Probability, &b.Phish, "", fmt.Sprintf("%d messages", b.Messages))
	}
	return p
}

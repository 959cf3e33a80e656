package fit

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"phishmark/scoring/model"
)

// textLike makes rows of unit length, with a few common features and many rare
// ones. One feature in sixteen is commoner in phishing, and one in legitimate mail.
func textLike(rows, perRow, features int, seed uint64) Data {
	random := rand.New(rand.NewPCG(seed, 0))
	d := Data{Features: features}
	for row := range rows {
		phish := row%4 == 0
		var x model.Vector
		for range perRow {
			feature := int32(math.Pow(float64(features), random.Float64()))
			if feature%16 < 2 && (feature%16 == 0) != phish && random.IntN(10) > 0 {
				feature ^= 1
			}
			x.Index = append(x.Index, feature)
		}
		slices.Sort(x.Index)
		x.Index = slices.Compact(x.Index)
		for range x.Index {
			x.Value = append(x.Value, float32((0.5+random.Float64())/math.Sqrt(float64(len(x.Index)))))
		}
		d.X, d.Y, d.Weight = append(d.X, x), append(d.Y, phish), append(d.Weight, 0.5+random.Float64())
	}
	return d
}

// At the optimum the gradient is zero, so the weights equal the rows' pulls.
func TestLinearModelsReachTheirOptimum(t *testing.T) {
	d := textLike(300, 40, 512, 1)
	d.Weight[3] = 0
	for name, loss := range map[string]struct {
		fit  func(Data, float64) *model.Linear
		pull func(margin float64) float64
	}{
		"logistic": {Logistic, func(m float64) float64 { return sigmoid(-m) }},
		"svm":      {SVM, func(m float64) float64 { return 2 * max(0, 1-m) }},
	} {
		for _, c := range []float64{0.01, 1, 10} {
			l := loss.fit(d, c)
			pulls := make([]float32, d.Features)
			for i, x := range d.X {
				sign := map[bool]float64{true: 1, false: -1}[d.Y[i]]
				addScaled(pulls, x, float32(c*d.Weight[i]*sign*loss.pull(sign*l.Margin(x))))
			}
			var gap, size float64
			for i, w := range l.Weights {
				gap, size = math.Hypot(gap, float64(w-pulls[i])), math.Hypot(size, float64(w))
			}
			if gap > 0.1*size {
				t.Errorf("%s, C=%g: the gradient is %g, with weights of %g", name, c, gap, size)
			}
		}
	}
}

func accuracy(f *model.Forest, d Data) (share float64) {
	for i, x := range d.X {
		if (f.Vote(x, nil) > 0.5) == d.Y[i] {
			share += 1 / float64(len(d.X))
		}
	}
	return share
}

func TestForestLearnsSparseText(t *testing.T) {
	forest := Forest(textLike(600, 200, 1<<14, 1), ForestOptions{Trees: 40})
	if got := accuracy(forest, textLike(400, 200, 1<<14, 2)); got < 0.9 {
		t.Errorf("accuracy on new rows is %.3f; always guessing legitimate gives 0.75", got)
	}
}

func TestForestSplitsAroundZero(t *testing.T) {
	d := Data{Features: 3}
	for i := range 300 {
		value := float32(i%5 - 2)
		d.X = append(d.X, model.Vector{Index: []int32{2, 0}, Value: []float32{value, 1}})
		d.Y = append(d.Y, value == 0 || value == -2)
	}
	if got := accuracy(Forest(d, ForestOptions{Trees: 1}), d); got < 0.999 {
		t.Errorf("accuracy is %.3f", got)
	}
}

func TestForestLimits(t *testing.T) {
	d := textLike(200, 40, 512, 1)
	for opts, most := range map[ForestOptions]int{{Trees: 5, MaxDepth: 2}: 7, {Trees: 5, MinLeaf: 50}: 3} {
		for _, tree := range Forest(d, opts).Trees {
			if len(tree) < 3 || len(tree) > most {
				t.Errorf("%+v: a tree has %d nodes", opts, len(tree))
			}
		}
	}
}

func TestRowsThatCannotBeToldApart(t *testing.T) {
	d := Data{X: make([]model.Vector, 400), Features: 1}
	for i := range d.X {
		d.Y, d.Weight = append(d.Y, i%2 == 0), append(d.Weight, float64(1+2*(i%2)))
	}
	for name, p := range map[string]float64{
		"forest":   Forest(d, ForestOptions{}).Vote(model.Vector{}, nil),
		"logistic": sigmoid(Logistic(d, 1).Margin(model.Vector{})),
	} {
		if math.Abs(p-0.25) > 0.02 {
			t.Errorf("%s gives %.3f, not the weighted share of 0.25", name, p)
		}
	}
	if Logistic(Data{}, 1).Bias != 0 || Forest(Data{}, ForestOptions{}).Vote(model.Vector{}, nil) != 0 {
		t.Error("no data should give an empty model")
	}
}

func TestSameResultOnAnyNumberOfCores(t *testing.T) {
	d := textLike(200, 100, 1<<12, 1)
	on := func(cores int) (*model.Linear, *model.Forest) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return Logistic(d, 1), Forest(d, ForestOptions{Trees: 8, Seed: 7})
	}
	linear1, forest1 := on(1)
	linear5, forest5 := on(5)
	if !reflect.DeepEqual(linear1, linear5) || !reflect.DeepEqual(forest1, forest5) {
		t.Error("the models differ")
	}
	if reflect.DeepEqual(forest1, Forest(d, ForestOptions{Trees: 8, Seed: 8})) {
		t.Error("the seed has no effect")
	}
}

func TestPlatt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var scores, weights []float64
	var y []bool
	for range 20000 {
		score := random.NormFloat64()
		phish := random.Float64() < sigmoid(2*score-1)
		scores, y, weights = append(scores, score), append(y, phish), append(weights, map[bool]float64{true: math.E, false: 1}[phish])
	}
	if slope, intercept := Platt(scores, y, nil); math.Abs(slope-2) > 0.1 || math.Abs(intercept+1) > 0.1 {
		t.Errorf("got %g and %g, want 2 and -1", slope, intercept)
	}
	if slope, intercept := Platt(scores, y, weights); math.Abs(slope-2) > 0.1 || math.Abs(intercept) > 0.1 {
		t.Errorf("weighted: got %g and %g, want 2 and 0", slope, intercept)
	}
	if slope, _ := Platt([]float64{-1, 1}, []bool{false, true}, nil); math.Abs(slope-math.Ln2) > 1e-3 {
		t.Errorf("separable: the slope is %g, want ln 2", slope)
	}
	if slope, intercept := Platt([]float64{3, 3, 3}, []bool{false, false, true}, nil); !(math.Abs(sigmoid(3*slope+intercept)-7.0/18) < 1e-3) {
		t.Errorf("equal scores: got %g and %g", slope, intercept)
	}
}

func BenchmarkCorpusSize(b *testing.B) {
	d := textLike(40000, 1400, 1<<20, 1)
	for i := 0; i < len(d.Y); i += 37 {
		d.Y[i] = !d.Y[i]
	}
	for name, run := range map[string]func(){
		"logistic": func() { Logistic(d, 10) },
		"svm":      func() { SVM(d, 1) },
		"10 trees": func() { Forest(d, ForestOptions{Trees: 10}) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}

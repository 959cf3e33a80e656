package corpus

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"phishmark/scoring"
)

func TestDedupe(t *testing.T) {
	const (
		lure    = "Dear Ann, invoice 17 is ready and can be paid in the usual way before the end of this month, with thanks from the accounts team."
		chinese = "您的包裹已经发出预计将于下周一上午送达请保持电话畅通以便快递员联系"
	)
	text := func(s string) scoring.Evidence { return scoring.Evidence{Text: s} }
	examples := []Example{
		{Evidence: text(lure)},
		{Evidence: text(" " + lure + "\n")}, // dropped
		{Evidence: text(lure), Phish: true},
		{Evidence: text(strings.NewReplacer("Ann", "Bob", "17", "2041").Replace(lure))},
		{Evidence: text(chinese + "张先生")}, {Evidence: text(chinese + "李女士")},
		{Evidence: text("Lunch is at noon"), Campaign: "c"}, {Evidence: text("Quite another matter"), Campaign: "c"},
		{Path: "phish/base1-1.eml"}, {Path: "legit/base1-2.eml"},
		{Path: "base2-1.eml"}, {Path: "de-1.eml"}, {Path: "de-2.eml"},
	}
	want := []int{1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7}
	for i := range maxVersions + 1 {
		examples, want = append(examples, Example{Path: fmt.Sprintf("batch1-%d.eml", i)}), append(want, 8+i)
	}
	var got []int
	for _, e := range Dedupe(examples) {
		got = append(got, e.Group)
	}
	if !slices.Equal(got, want) {
		t.Errorf("groups are %v, want %v", got, want)
	}
}

// mixed has 24 sources, a quarter of them phishing, in groups of up to ten
// that may run on into the next source.
func mixed(seed uint64) (examples []Example) {
	random := rand.New(rand.NewPCG(seed, 1))
	for group := 1; len(examples) < 2400; group++ {
		day := time.Date(2020, 1, random.IntN(1000), 0, 0, 0, 0, time.UTC)
		for range 1 + random.IntN(10) {
			source := min(len(examples)/100, 23)
			examples = append(examples, Example{Source: fmt.Sprint(source), Phish: source < 6, Category: fmt.Sprint(source / 6), Group: group, Time: day})
		}
	}
	return examples
}

func TestSplit(t *testing.T) {
	for seed := range uint64(10) {
		examples := mixed(seed)
		for _, by := range []By{ByGroup, BySource, ByTime} {
			train, validation, test, err := Split(examples, by, seed)
			if err != nil {
				t.Fatal(err)
			}
			home := map[string]int{}
			for part, list := range [][]Example{train, validation, test} {
				var counts [2]float64
				for _, e := range list {
					counts[e.class()]++
					keys := []string{fmt.Sprint("group ", e.Group)}
					if by == BySource {
						keys = append(keys, "source "+e.Source)
					}
					for _, key := range keys {
						if at, ok := home[key]; ok && at != part {
							t.Fatalf("by %s: %s is in two parts", by, key)
						}
						home[key] = part
					}
				}
				if math.Abs(counts[0]/1800-splitShares[part]) > 0.06 || math.Abs(counts[1]/600-splitShares[part]) > 0.06 {
					t.Errorf("by %s, seed %d: part %d has %v", by, seed, part, counts)
				}
			}
			if by != BySource && len(train)+len(validation)+len(test) != len(examples) {
				t.Errorf("by %s: examples were lost", by)
			}
		}
	}
}

func TestSplitByTimeHoldsOutTheNewest(t *testing.T) {
	examples := []Example{{Path: "undated"}}
	for i := range 6 {
		examples = append(examples, Example{Path: fmt.Sprint(i), Phish: i < 3, Time: time.Unix(int64(100-i), 0)})
	}
	train, validation, test, err := Split(examples, ByTime, 0)
	var got []string
	for _, e := range slices.Concat(train, validation, test) {
		got = append(got, e.Path)
	}
	if err != nil || len(test) != 2 || !slices.Equal(got, []string{"undated", "2", "5", "1", "4", "0", "3"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSplitNeedsThreeOfEach(t *testing.T) {
	var examples []Example
	for i := range 6 {
		examples = append(examples, Example{Source: fmt.Sprint(i), Phish: i < 3})
	}
	for _, by := range []By{ByGroup, BySource} {
		if _, _, _, err := Split(examples, by, 0); err != nil {
			t.Errorf("by %s: %v", by, err)
		}
		if _, _, _, err := Split(examples[1:], by, 0); err == nil || !strings.Contains(err.Error(), "too little phishing") {
			t.Errorf("by %s, with two: %v", by, err)
		}
	}
	for _, by := range []By{ByTime, "colour"} {
		if _, _, _, err := Split(examples, by, 0); err == nil {
			t.Errorf("by %s: no error", by)
		}
	}
}

func TestFolds(t *testing.T) {
	examples := mixed(1)
	examples[len(examples)-1].Phish = true // a source with both labels
	sources := map[string]int{}
	covered := map[string]bool{}
	for i, fold := range Folds(examples, 6, BySource, 1) {
		e := examples[i]
		if at, ok := sources[e.Source]; ok && at != fold {
			t.Fatalf("source %s is in two folds", e.Source)
		}
		sources[e.Source], covered[fmt.Sprint(fold, "/", e.Category)] = fold, true
	}
	if len(covered) != 6*4 {
		t.Errorf("not every fold has every category: %v", covered)
	}
	first := Folds(examples, 5, ByGroup, 1)
	if !slices.Equal(first, Folds(examples, 5, ByGroup, 1)) || slices.Equal(first, Folds(examples, 5, ByGroup, 2)) {
		t.Error("the folds must follow the seed")
	}
}

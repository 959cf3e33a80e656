package scoring

import "slices"

// Code is a reason code, such as LINK_MISMATCH.
type Code string

// Signal defines a reason code: how it is found, weighed and explained.
type Signal struct {
	Code    Code
	Group   string
	Title   string
	Meaning string // what was seen, and how honest mail can show it too
	Example string
	Advice  string // what the reader should do

	// Says holds the sentence for a verdict, by grade. The one under "" serves
	// every other grade. {1} and {2} stand for what the detector found.
	Says map[string]string

	// Priors holds the log-odds that each grade adds before training.
	Priors map[string]float64

	// Fixed is set where the corpus cannot teach the weights, so that the
	// priors stand.
	Fixed bool

	detect func(*facts) finding
}

type (
	says   = map[string]string
	priors = map[string]float64
)

// finding is what a detector saw. It fired if it has a grade.
type finding struct {
	grades  []string // the first picks the sentence
	names   []string // for {1} and {2}; hosts are defanged
	phrases []string
}

// found returns a finding of one grade.
func found(grade string, names ...string) finding {
	return finding{grades: []string{grade}, names: names}
}

// when returns a plain finding if seen.
func when(seen bool, names ...string) finding {
	if !seen {
		return finding{}
	}
	return found("", names...)
}

// plus adds a further grade to a finding that fired, if seen.
func (f finding) plus(grade string, seen bool) finding {
	if seen && f.grades != nil {
		f.grades = append(f.grades, grade)
	}
	return f
}

// as gives a finding that fired another grade.
func (f finding) as(grade string) finding {
	if f.grades != nil {
		f.grades = []string{grade}
	}
	return f
}

// or joins two findings. The first that fired picks the sentence.
func (f finding) or(other finding) finding {
	if f.grades == nil {
		return other
	}
	f.grades = append(f.grades, other.grades...)
	f.phrases = slices.Concat(f.phrases, other.phrases)
	return f
}

// Mark returns the name under which the model weighs a grade of the signal.
func (s *Signal) Mark(grade string) string {
	if grade == "" {
		return string(s.Code)
	}
	return string(s.Code) + "/" + grade
}

func group(name string, list []Signal) []Signal {
	for i := range list {
		list[i].Group = name
	}
	return list
}

var signals = slices.Concat(
	group("Links", linkSignals),
	group("Sender", senderSignals),
	group("Authentication", authSignals),
	group("Attachments", attachmentSignals),
	group("Wording", wordingSignals),
	group("Evasion", evasionSignals),
)

// Signals lists every reason code, by group.
func Signals() []Signal { return slices.Clone(signals) }

// Lookup finds the definition of a code.
func Lookup(code Code) (Signal, bool) {
	i := slices.IndexFunc(signals, func(s Signal) bool { return s.Code == code })
	if i < 0 {
		return Signal{}, false
	}
	return signals[i], true
}

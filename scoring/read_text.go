package scoring

import (
	"context"
	"slices"
	"strings"

	"phishmark/scoring/mask"
	"phishmark/scoring/message"
	"phishmark/scoring/model"
	"phishmark/scoring/wording"
	"phishmark/scoring/words"
)

// prose is what the texts of a message say.
type prose struct {
	says       wording.Findings          // of the first text
	phrases    map[wording.Kind][]string // of all texts
	disguise   words.Disguise
	handOver   bool   // it asks for a secret to be sent, not typed into a page
	baitedLink bool   // a link is written out near some bait
	opening    string // the subject and first words, not masked
}

// bait is what gives a reader a motive to follow a link and give something away.
var bait = []wording.Kind{wording.AccountAction, wording.InfoRequest, wording.Threat, wording.Prize, wording.Delivery, wording.Document}

// Limits on the text of one message.
const (
	maxTextBytes = 4 << 20 // of visible text; past it the middle is left out
	maxTexts     = 16      // further ones are read as part of the last
	openingBytes = 60
	nearBytes    = 300 // about three sentences
	maxSubject   = 1000
	maxPhrases   = 3 // kept of each kind
)

func (r *Reading) readTexts(ctx context.Context, main string, others []string) {
	if len(others) >= maxTexts {
		others = append(others[:maxTexts-2], strings.Join(others[maxTexts-2:], "\n\n"))
	}
	subject := strings.Join(strings.Fields(clip(r.head.Subject, maxSubject)), " ")
	r.opening = subject
	// A reply that opens "robin@corp.example wrote:" is no greeting.
	if line, _, _ := strings.Cut(clip(strings.TrimSpace(main), openingBytes), "\n"); !strings.ContainsAny(line, ">:") {
		r.opening += "\n" + line
	}
	r.phrases = map[wording.Kind][]string{}
	r.readText(subject, main, maxTextBytes)
	for _, other := range others {
		if ctx.Err() == nil && strings.TrimSpace(other) != "" {
			r.readText(subject, other, maxTextBytes/len(others))
		}
	}
}

func (r *Reading) readText(subject, body string, limit int) {
	if len(body) > limit {
		r.reached(message.Partial)
		body = body[:limit/2] + "\n\n" + body[len(body)-limit/2:]
	}
	clean, disguise := words.Clean(subject + "\n" + body)
	t := model.NewText(mask.Text(clean))
	found := wording.Read(t.String, t.Words, r.from.name+" "+r.from.local)
	if len(r.texts) == 0 {
		r.says, r.disguise = found, disguise
	}
	r.texts = append(r.texts, t)
	for _, m := range found.Matches {
		r.handOver = r.handOver || m.Kind == wording.Secret && !m.Typed
		if !r.baitedLink && slices.Contains(bait, m.Kind) {
			r.baitedLink = strings.Contains(t.String[max(0, m.Start-nearBytes):min(len(t.String), m.End+nearBytes)], "[link]")
		}
		if len(r.phrases[m.Kind]) < maxPhrases {
			r.phrases[m.Kind] = append(r.phrases[m.Kind], t.String[m.Start:m.End])
		}
	}
}

// has reports whether the message has a phrase of any of the kinds.
func (p *prose) has(kinds ...wording.Kind) bool {
	for _, k := range kinds {
		if len(p.phrases[k]) > 0 {
			return true
		}
	}
	return false
}

// repeats reports whether twin says what main says, as an honest text/plain
// alternative does. It looks for a sample of twin's longer words.
func repeats(twin, main string) bool {
	const samples, minLength = 12, 5
	main = main[:min(len(main), maxTextBytes)]
	var found, missing int
	for i := range samples {
		from, to := len(twin)*i/samples, len(twin)*(i+1)/samples
		_, rest, _ := strings.Cut(twin[from:min(to+40, len(twin))], " ")
		for word := range strings.FieldsSeq(rest) {
			if len(word) < minLength || strings.ContainsAny(word, "/=&*_-<>[]()") {
				continue
			}
			if strings.Contains(main, word) {
				found++
			} else {
				missing++
			}
			break
		}
	}
	return found > 2*missing
}

// clip cuts s to at most n bytes, between characters.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "")
}

package scoring

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"phishmark/scoring/domains"
	"phishmark/scoring/message"
	"phishmark/scoring/wording"
	"phishmark/scoring/words"
)

// maxName is more of a display name than any client shows.
const maxName = 300

// nameWords returns the words of a name as they look, whatever their script.
func nameWords(name string) []string {
	clean, _ := words.Clean(clip(name, maxName))
	return strings.FieldsFunc(words.Skeleton(clean), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// onBehalf reports whether a service or list says openly that it passes on
// someone's mail, as in "Ann via Bike Club".
func (f *facts) onBehalf(name []string) bool {
	service := f.from.brand != nil && !f.from.Freemail() || f.from.tracker
	return !f.suspect() && (f.fromList() || service && slices.Contains(name, "via"))
}

func detectNameSpoof(f *facts) finding {
	if f.from.name == "" || f.from.own {
		return finding{}
	}
	name := f.senderName
	if f.onBehalf(name) {
		return finding{}
	}
	for _, detect := range []func([]string) finding{f.namesPerson, f.namesAddress, f.namesBrand, f.namesSite} {
		if seen := detect(name); seen.grades != nil {
			return seen
		}
	}
	return finding{}
}

func (f *facts) namesPerson(name []string) finding {
	for _, p := range f.site.people {
		lacks := func(word string) bool { return len(word) > 1 && !slices.Contains(name, word) }
		theirs := func(address string) bool { return strings.EqualFold(address, f.head.From.Addr) }
		if len(p.words) > 0 && !slices.ContainsFunc(p.words, lacks) && !slices.ContainsFunc(p.Addresses, theirs) {
			return found("person", p.Name)
		}
	}
	return finding{}
}

// namesAddress finds an address of another organisation in the name, or a
// trusted domain.
func (f *facts) namesAddress([]string) finding {
	if !strings.Contains(f.from.name, ".") {
		return finding{}
	}
	clean, _ := words.Clean(clip(f.from.name, maxName))
	for _, field := range strings.FieldsFunc(clean, func(r rune) bool { return strings.ContainsRune(" <>()[]\"',;:|", r) }) {
		at := strings.LastIndexByte(field, '@')
		domain, err := domains.Canonical(field[at+1:])
		if err != nil {
			continue
		}
		switch h := f.lookup(domain); {
		case h.Label == "" || !h.Listed || h.sameOwner(f.from.host):
		case h.trusted():
			return found("site", h.Host)
		case at > 0 && f.from.Host != "":
			return found("address", h.defanged())
		}
	}
	return finding{}
}

var digitLetters = strings.NewReplacer("0", "o", "1", "l", "I", "l")

func (f *facts) namesBrand([]string) finding {
	clean, _ := words.Clean(clip(f.from.name, maxName))
	// A name may also be spelt "PayPaI", "Amaz0n" or "P a y P a l".
	spellings := []string{clean, digitLetters.Replace(clean)}
	if letters := strings.FieldsFunc(clean, func(r rune) bool { return !unicode.IsLetter(r) }); len(letters) > 1 {
		spellings = append(spellings, strings.Join(letters, ""))
	}
	var seen finding
	for _, spelling := range slices.Compact(spellings) {
		ws := words.Split(nil, spelling)
		for m := range domains.Mentions(ws) {
			if m.Brand.Owns(f.from.Name) && !f.from.Freemail() && !f.from.Shared || f.from.partner {
				return finding{}
			}
			rest := slices.Concat(ws[:m.From], ws[m.To:])
			others := f.otherWords(spelling, rest)
			switch {
			case len(others) == 0 && (!m.Common || f.from.imitates.Likeness != domains.Unlike || !f.inDomain(words.Fold(spelling[ws[m.From].Start:ws[m.To-1].End]))):
				return found("brand", m.Brand.Name)
			case !m.Common && !slices.ContainsFunc(others, f.inAddress) && !inBrackets(spelling, ws[m.From]):
				seen = found("mention", m.Brand.Name)
			}
		}
	}
	return seen
}

// otherWords returns the words that identify someone, unlike "support" or "24".
func (f *facts) otherWords(text string, ws []words.Word) []string {
	var out []string
	for _, w := range ws {
		word := words.Fold(text[w.Start:w.End])
		if len(word) > 1 && !domains.Role(word) && strings.Trim(word, "0123456789") != "" && !words.IsCJK([]rune(word)[0]) {
			out = append(out, word)
		}
	}
	return out
}

// inBrackets reports whether w is an affiliation, as in "Ann Lee (Brand)".
func inBrackets(text string, w words.Word) bool {
	return strings.IndexAny(text[:w.Start], "([") > 0
}

func (f *facts) inDomain(word string) bool {
	return len(word) >= 3 && !f.from.Freemail() && strings.Contains(f.from.Domain, word)
}

func (f *facts) inAddress(word string) bool {
	return f.inDomain(word) || len(word) >= 3 && strings.Contains(f.from.local, word)
}

// namesSite finds the site's own name beside nothing but role words, as in
// "Corp IT Support".
func (f *facts) namesSite(name []string) finding {
	if f.from.known() && !f.from.Freemail() || f.from.imitatesSite {
		return finding{}
	}
	for _, domain := range f.own {
		label := f.lookup(domain).Label
		if len(label) >= 4 && slices.Contains(name, label) &&
			!slices.ContainsFunc(name, func(w string) bool { return w != label && !domains.Role(w) }) {
			return found("site", domain)
		}
	}
	return finding{}
}

func detectReplyTo(f *facts) finding {
	if f.from.Host == "" {
		return finding{}
	}
	listed := f.listed() && !f.suspect()
	var seen finding
	for _, a := range f.head.ReplyTo[:min(len(f.head.ReplyTo), 20)] {
		reply := f.mailbox(a)
		switch {
		case reply.Host == "" || reply.is(f.from) || reply.trusted():
		case listed && (a.Addr == f.head.ListPost.Addr || f.fromList()):
		case reply.Freemail():
			return found("", reply.defanged()).plus("freemail", true)
		case reply.sameOwner(f.from.host):
		case reply.imitates.Likeness >= domains.OtherSuffix || domains.NewTargets([]string{f.from.Host}).Imitated(reply.Name).Likeness >= domains.Typo:
			return found("", reply.defanged()).plus("lookalike", true)
		default:
			seen = found("", reply.defanged())
		}
	}
	return seen
}

func detectSenderMismatch(f *facts) finding {
	if f.from.Host == "" && f.head.FromFault == message.FromOK {
		return finding{}
	}
	seen := f.speaksForBrand().or(f.speaksForSite()).or(f.linksElsewhere()).or(f.nameUnrelated())
	if f.unmentioned() {
		seen = seen.or(found("stranger", f.from.defanged()))
	}
	return seen
}

// claims returns the stretches where a message says whose it is: the subject
// and heading, the signature, and a copyright line.
func (f *facts) claims() [][]words.Word {
	const heading, signature = 6, 8
	t := f.texts[0]
	at := func(offset int) int {
		i, _ := slices.BinarySearchFunc(t.Words, offset, func(w words.Word, offset int) int { return int(w.Start) - offset })
		return i
	}
	span := func(from, n int) []words.Word { return t.Words[from:min(from+n, len(t.Words))] }
	out := [][]words.Word{span(0, at(strings.IndexByte(t.String, '\n'))+heading)}
	for _, offset := range []int{f.says.SignatureAt, strings.LastIndex(t.String, "©"), strings.LastIndex(t.String, "Copyright")} {
		if offset >= 0 {
			out = append(out, span(at(offset), signature))
		}
	}
	return out
}

// speaksForBrand finds a notice in a brand's name from somebody else. Without
// bait, a brand's name is only a topic.
func (f *facts) speaksForBrand() finding {
	if !f.baits() && !f.has(wording.Callback) || f.from.known() && !f.from.Freemail() {
		return finding{}
	}
	var seen finding
	for _, claim := range f.claims() {
		for m := range domains.Mentions(claim) {
			if m.Brand.Owns(f.from.Name) && !f.from.Freemail() {
				return finding{}
			}
			if !m.Common && seen.grades == nil {
				seen = found("brand", m.Brand.Name)
			}
		}
	}
	return seen
}

// speaksForSite finds outside mail that is signed by a department of the site,
// or by a department that does not say whose it is.
func (f *facts) speaksForSite() finding {
	if f.from.known() && !f.from.Freemail() || f.says.Role == "" || f.bounce() {
		return finding{}
	}
	for _, domain := range f.own {
		hash := words.Hash(f.lookup(domain).Label)
		if f.says.SignatureAt >= 0 && slices.ContainsFunc(f.claims()[1], func(w words.Word) bool { return w.Hash == hash }) {
			return found("site", domain)
		}
	}
	if f.from.Label != "" && !f.from.imitatesSite && !f.mentions(f.from.Label) && !slices.ContainsFunc(f.otherWords(f.from.name, words.Split(nil, f.from.name)), f.inAddress) {
		return found("department", f.from.defanged())
	}
	return finding{}
}

// linksElsewhere finds mail whose buttons or bait lead to a stranger, and none
// of whose links lead to the sender.
func (f *facts) linksElsewhere() finding {
	if f.linksHome {
		return finding{}
	}
	l := f.links.find(func(l *link) bool { return f.foreign(l) && f.pushes(l) })
	if l == nil {
		if l = f.links.find(f.foreign); l != nil && f.fromDesk() && !f.bounce() {
			return found("links", l.to.defanged())
		}
		return finding{}
	}
	only := !f.personal() && f.links.find(func(l *link) bool { return l.to.tracker || l.to.trusted() }) == nil
	famous := only && l.covered() && f.from.brand != nil && !f.from.Freemail() // a brand links to itself
	return found("links", l.to.defanged()).plus("bait", f.baits()).plus("only", only).plus("famous", famous)
}

// nameUnrelated finds an organisation's desk, such as "Wallet Support", at a
// domain that is not that organisation's.
func (f *facts) nameUnrelated() finding {
	if f.from.Label == "" || f.from.known() && !f.from.Freemail() || f.from.tracker || f.bounce() {
		return finding{}
	}
	name := f.senderName
	desk := slices.ContainsFunc(name, func(w string) bool { return len(w) > 3 && domains.Role(w) })
	switch {
	case !desk || f.onBehalf(name) || strings.Contains(f.from.name, "@"):
		return finding{}
	case f.from.Freemail():
		return found("freemail", f.from.Host)
	case !slices.ContainsFunc(name, f.inDomain) && !f.abbreviated() && (f.from.Generic() || !f.mentions(f.from.Label)):
		return found("name", f.from.defanged())
	}
	return finding{}
}

// personal reports whether the sender looks like a person at their own address,
// who may link to anything and has no reason to name their mail provider.
func (f *facts) personal() bool {
	name := f.senderName
	if len(name) == 0 && strings.Count(f.from.local, ".") == 1 {
		name = strings.Split(f.from.local, ".")
	}
	if len(name) < 2 || len(name) > 4 || f.says.Role != "" || slices.ContainsFunc(name, func(w string) bool { return len(w) > 3 && domains.Role(w) }) {
		return false
	}
	return slices.ContainsFunc(name, func(w string) bool {
		return len(w) >= 2 && strings.Contains(f.from.local, w[:min(len(w), 3)]) || len(w) > 4 && f.from.brand == nil && f.inDomain(w)
	})
}

// unmentioned reports whether the sender's address has no part in the message:
// the name shown is someone else's, and no link or word refers to the domain.
// Mail from a stolen or made-up mailbox looks so.
func (f *facts) unmentioned() bool {
	if f.from.Label == "" || f.from.trusted() || f.from.Freemail() || f.from.tracker || f.bounce() || f.linksHome || f.personal() {
		return false
	}
	name := f.senderName
	if f.onBehalf(name) || slices.ContainsFunc(name, func(w string) bool { return len(w) >= 3 && strings.Contains(f.from.Host, w) }) {
		return false
	}
	// A name in another script cannot be compared with a domain.
	if f.abbreviated() || slices.ContainsFunc(name, func(w string) bool { return w[0] >= utf8.RuneSelf }) {
		return false
	}
	pushed := func(l *link) bool { return l.covered() || len(name) > 0 && (f.baitedLink || f.terse()) && f.foreign(l) }
	return f.links.find(pushed) != nil && !f.mentions(f.from.Label)
}

// abbreviated reports whether a label of the sender's host is made of initials
// of the name shown, as "cbp" is of "Customs and Border Protection".
func (f *facts) abbreviated() bool {
	for label := range strings.SplitSeq(strings.TrimSuffix(f.from.Host, "."+f.from.Suffix), ".") {
		rest := label
		for _, word := range f.senderName {
			rest = strings.TrimPrefix(rest, word[:1])
		}
		if used := len(label) - len(rest); used >= 3 || used == 2 && len(f.senderName) == 2 && label == f.from.Label {
			return true
		}
	}
	return false
}

// mentions reports whether the text has label, perhaps as several words.
func (f *facts) mentions(label string) bool {
	label = strings.ReplaceAll(label, "-", "")
	t := f.texts[0]
	for i, w := range t.Words {
		if t.String[w.Start]|0x20 != label[0]|0x20 {
			continue
		}
		rest := label
		for _, next := range t.Words[i:] {
			var ok bool
			if rest, ok = strings.CutPrefix(rest, words.Fold(t.String[next.Start:next.End])); !ok {
				break
			}
			if 3*len(rest) <= len(label) {
				return true
			}
		}
	}
	return false
}

func (f *facts) opensWithRecipient() bool {
	return !f.bounce() && strings.Contains(f.opening, "@") && f.hasRecipient(strings.ToLower(f.opening))
}

// hasRecipient goes by To and not the envelope, so that a message scores the
// same from a file as in the milter.
func (f *facts) hasRecipient(s string) bool {
	return slices.ContainsFunc(f.head.To[:min(len(f.head.To), maxOwnDomains)], func(a message.Address) bool { return strings.Contains(s, a.Addr) })
}

// carriesRecipient reports whether a link hands the reader's address to a
// stranger's page, which fills it into a false sign-in form.
func (f *facts) carriesRecipient(l *link) bool {
	return strings.Contains(l.url.Rest, "@") && f.foreign(l) && (f.baits() || strings.Contains(l.url.Rest, "#")) && !strings.Contains(l.url.Rest, "unsub") && f.hasRecipient(l.url.Rest)
}

package scoring

import (
	"strings"

	"phishmark/scoring/domains"
	"phishmark/scoring/wording"
)

func (h *host) defanged() string { return domains.Defang(h.Host) }

// linkFinding reports the first link that passes test.
func (f *facts) linkFinding(test func(*link) bool) finding {
	l := f.links.find(test)
	if l == nil {
		return finding{}
	}
	return found("", l.to.defanged())
}

// covered reports whether the link is a button, picture or phrase, whose target
// the reader does not see.
func (l *link) covered() bool {
	return !l.bare && (l.shows == nil || l.shows.Domain != l.to.Domain) && !strings.Contains(l.Text, l.to.Domain)
}

// mainLinkFinding reports the first link that passes test, with the grade
// "main" if it looks like what the message is for: a button or a link beside
// bait, in mail that has no link to its sender's own site.
func (f *facts) mainLinkFinding(test func(*link) bool) finding {
	seen := f.linkFinding(test)
	if seen.grades == nil {
		return seen
	}
	pushed := f.links.find(func(l *link) bool { return f.pushes(l) && test(l) }) != nil
	return seen.plus("main", pushed && f.from.Host != "" && !f.linksHome)
}

// home reports whether a link stays with the sender.
func (f *facts) home(l *link) bool {
	if l.to.Host == "" || f.from.Freemail() {
		return false
	}
	// Firms mail from shop-news.example and link to shop.example.
	a, b := l.to.Label, f.from.Label
	related := min(len(a), len(b)) >= 4 && (strings.Contains(a, b) || strings.Contains(b, a)) && l.to.imitates.Likeness == domains.Unlike
	if f.from.Label == "" {
		return domains.Under(l.to.Host, f.from.Host) // the sender runs a shared suffix
	}
	if f.from.brand != nil && l.to.brand == f.from.brand && !l.url.Hosted(l.to.Name) && !l.url.Shortened() {
		return true
	}
	return related && !l.to.Shared || l.to.sameOwner(f.from.host) && (l.to.Host == f.from.Host || !l.url.Hosted(l.to.Name))
}

// foreign reports whether a link leads to a stranger: not the sender, the site,
// a brand or a mailing service.
func (f *facts) foreign(l *link) bool {
	if l.to.Host == "" || l.to.trusted() || l.to.kin || l.to.tracker || l.url.Private() || f.home(l) {
		return false
	}
	return l.to.brand == nil || l.url.Shortened() || l.url.Hosted(l.to.Name)
}

func detectLinkMismatch(f *facts) finding {
	var worst finding
	rank := 0
	for l := range f.links.visible() {
		if l.shows == nil || l.to.Host == "" || l.shows.sameOwner(l.to) || l.to.own {
			continue
		}
		seen, r := f.mismatch(l)
		if r > rank {
			worst, rank = seen, r
		}
	}
	return worst
}

// mismatch judges a link whose text shows another domain, and ranks the result.
func (f *facts) mismatch(l *link) (finding, int) {
	if f.counted(l) {
		return finding{}, 0
	}
	shown := l.shows.Host
	if !l.shows.known() {
		shown = l.shows.defanged()
	}
	seen := found("", shown, l.to.defanged())
	switch {
	case l.shows.trusted():
		return seen.plus("site", true), 4
	case l.shows.brand != nil:
		return seen.plus("brand", true), 3
	}
	return seen, 2
}

// newsletterLinks is how many links through one host suggest click counting.
const newsletterLinks = 3

// counted reports whether a link differs from its text only because the sender
// counts clicks. Anyone can rent a tracker, so the allowance is narrow.
func (f *facts) counted(l *link) bool {
	if f.auth.DMARC == Fail || f.suspect {
		return false
	}
	atHome := f.home(l)
	ownTracker := l.url.LooksTracked(l.to.Name) && (f.from.Host == "" || atHome)
	sender := l.shows.sameOwner(f.from.host) && !f.from.Freemail()
	if sender && (l.to.tracker || ownTracker) {
		return true
	}
	if l.shows.trusted() || f.has(wording.AccountAction) || l.to.imitates.Likeness != domains.Unlike {
		return false
	}
	// A newsletter sends all its links, to sponsors and the press too, one way.
	many := f.linksTo[l.to.Domain] >= newsletterLinks
	if l.shows.brand != nil {
		return many && !f.baits() && (l.to.tracker || ownTracker || atHome && strings.Contains(l.url.Rest, l.shows.Domain))
	}
	return ownTracker && f.from.Host == "" || many && (l.to.tracker || atHome || sender && !f.baits())
}

var lookalikePriors = priors{"brand": 0.8, "suffix": 1.5, "site": 2.2, "close": 2}

// lookalike grades a host that imitates another.
func lookalike(h *host) finding {
	if h.imitates.Likeness == domains.Unlike {
		return finding{}
	}
	grade := "brand"
	if h.imitatesSite && h.imitates.Likeness == domains.OtherSuffix {
		grade = "suffix" // organisations often hold their name under several
	} else if h.imitatesSite {
		grade = "site"
	}
	return found(grade, h.defanged(), h.imitates.Of).plus("close", h.imitates.Likeness >= domains.Typo)
}

func detectLinkLookalike(f *facts) finding {
	var worst *host
	for l := range f.links.visible() {
		h := l.to
		if f.from.famous() && h.imitates.Likeness == domains.AsSubdomain && f.linksHome {
			continue // a brand's page at one of its suppliers
		}
		// Projects and firms name their pages on other sites after themselves.
		if h.imitates.Likeness == domains.Unlike || h.imitates.Likeness <= domains.AddedWords && !f.pushes(l) && !h.imitatesSite {
			continue
		}
		if worst == nil || h.imitatesSite && !worst.imitatesSite || h.imitatesSite == worst.imitatesSite && h.imitates.Likeness > worst.imitates.Likeness {
			worst = h
		}
	}
	if worst == nil {
		return finding{}
	}
	return lookalike(worst)
}

func detectLinkObfuscated(f *facts) finding {
	disguised := f.links.find(func(l *link) bool {
		switch l.url.Scheme {
		case "data":
			return true
		case "javascript":
			// Templates have "javascript:void(0)", which goes nowhere.
			return strings.Contains(l.url.Rest, "location") || strings.Contains(l.url.Rest, "open(") || strings.Contains(l.url.Rest, "eval(")
		}
		// Instructions for programmers spell out user@host addresses.
		return l.url.Disguised && (!l.bare || f.baits() || l.url.IP || strings.Contains(userinfo(l.Target), "."))
	})
	if disguised != nil {
		return found("")
	}
	if f.links.find(func(l *link) bool { return l.url.Bounced && f.foreign(l) }) != nil {
		return found("bounced")
	}
	return finding{}
}

func userinfo(target string) string {
	user, _, _ := strings.Cut(target, "@")
	return user
}

func detectLinkThrowaway(f *facts) finding {
	var cheap, random, planted, generic finding
	impersonal := f.fromDesk() || f.terse() && f.from.Host != "" && !f.personal()
	for l := range f.links.visible() {
		h := l.to
		if h.Label == "" || h.known() || h.tracker || l.url.Shortened() {
			continue
		}
		if generic.grades == nil && h.generic {
			generic = found("generic", h.defanged())
		}
		if !f.pushes(l) && !impersonal {
			continue // one person telling another of a site
		}
		if cheap.grades == nil && h.Cheap() {
			cheap = found("cheap", h.defanged())
		}
		if random.grades == nil && !h.Shared && (domains.Random(h.Label) || f.from.Host != "" && !f.linksHome && domains.Random(h.Subdomain())) {
			random = found("random", h.defanged())
		}
		if planted.grades == nil && l.url.Planted() && !f.home(l) {
			planted = found("planted", h.defanged())
		}
	}
	return planted.or(cheap).or(random).or(generic)
}

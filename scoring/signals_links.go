package scoring

import (
	"slices"
)

const typeTheAddress = "Don't use the link. Go to the site by typing its address or from a bookmark."

var linkSignals = []Signal{{
	Code:    "LINK_MISMATCH",
	Title:   "A link goes somewhere other than it shows",
	Meaning: "The text of a link is one web address, but clicking it opens another. Newsletters do this too when they count clicks.",
	Example: "The text says https://bank.example/login, and the link opens collector.test.",
	Advice:  typeTheAddress,
	Says:    says{"": "A link shows {1} but opens {2}."},
	Priors:  priors{"": 1.2, "brand": 1.2, "site": 2.5},
	detect:  detectLinkMismatch,
}, {
	Code:    "LINK_LOOKALIKE",
	Title:   "A link imitates a name you trust",
	Meaning: "A link's address is almost that of your organisation, a partner or a well-known brand. Some suppliers do register such names honestly.",
	Example: "corp-login.example or c0rp.example in place of corp.example.",
	Advice:  typeTheAddress,
	Says:    says{"": "A link opens {1}, which only looks like {2}."},
	Priors:  lookalikePriors,
	detect:  detectLinkLookalike,
}, {
	Code:    "LINK_OBFUSCATED",
	Title:   "A link hides where it goes",
	Meaning: "The address is written to mislead: with a false name in front, in code, as a page packed into the link itself, or through a well-known site's forwarding service.",
	Example: "https://bank.example@collector.test/ opens collector.test.",
	Advice:  typeTheAddress,
	Says:    says{"": "A link is written so as to hide where it goes."},
	Priors:  priors{"": 2, "bounced": 1.2},
	detect:  detectLinkObfuscated,
}, {
	Code:    "LINK_IP",
	Title:   "A link has a number in place of a name",
	Meaning: "The link goes to a machine's numeric address on the internet. Organisations use names; technicians sometimes share numbers.",
	Example: "http://203.0.113.9/login",
	Advice:  "Enter nothing on such a page.",
	Says:    says{"": "A link opens the bare address {1}."},
	Priors:  priors{"": 0.4, "unseen": 1.2},
	detect: func(f *facts) finding {
		numeric := func(l *link) bool { return l.url.IP && (l.url.Disguised || !l.url.Private()) }
		return f.linkFinding(numeric).plus("unseen", f.links.find(func(l *link) bool { return numeric(l) && l.covered() }) != nil)
	},
}, {
	Code:    "LINK_HTTP",
	Title:   "A link is not encrypted",
	Meaning: "The link starts with http rather than https, so others on the network can read what you send. Much honest mail still has such links, and https proves nothing.",
	Example: "http://portal.example/login",
	Advice:  "Never enter a password on such a page.",
	Says:    says{"": "A link to {1} is not encrypted."},
	Priors:  priors{"": 0.1, "asked": 0.7},
	Fixed:   true, // in the corpus it tells a message's year
	detect: func(f *facts) finding {
		plain := func(l *link) bool { return l.url.Scheme == "http" }
		// A department that wants something done writes out a secure address.
		asked := func(l *link) bool { return plain(l) && l.bare && !l.to.tracker }
		return f.linkFinding(plain).plus("asked", len(f.links) <= 2 && f.fromDesk() && f.links.find(asked) != nil)
	},
}, {
	Code:    "LINK_SHORTENER",
	Title:   "A shortened link",
	Meaning: "The link goes through a service that hides its target. People shorten links for convenience too, but banks and employers seldom do.",
	Example: "short.example/3xYz",
	Advice:  "Don't sign in or pay on a page that you reached this way.",
	Says:    says{"": "A link hides its target behind the shortener {1}."},
	Priors:  priors{"": 0.4, "main": 1},
	detect: func(f *facts) finding {
		return f.mainLinkFinding(func(l *link) bool { return l.url.Shortened() && !l.to.sameOwner(f.from.host) })
	},
}, {
	Code:    "LINK_HOSTED",
	Title:   "A link to a free page or form",
	Meaning: "The link opens a site where anyone can publish a page, file or form under a respectable name. Clubs and colleagues use such sites too.",
	Example: "A \"mailbox upgrade\" form on a free form builder.",
	Advice:  "Never type a password into a form on such a site.",
	Says:    says{"": "A link opens {1}, where anyone can publish a page."},
	Priors:  priors{"": 0.4, "main": 1.4},
	detect: func(f *facts) finding {
		return f.mainLinkFinding(func(l *link) bool {
			// Beside bait, a project's or blog's page is suspect too.
			return !l.to.trusted() && !l.to.tracker && (l.url.Hosted(l.to.Name) || l.to.Tenant() && f.baits() && f.pushes(l) && !f.home(l))
		})
	},
}, {
	Code:    "LINK_THROWAWAY",
	Title:   "A link to a throwaway site",
	Meaning: "The site's name looks machine-made or has a very cheap ending, or the page lies among the inner files of somebody else's website, as planted pages do.",
	Example: "https://xk7qz2vb.example/ or https://florist.example/wp-includes/bank/",
	Advice:  typeTheAddress,
	Says:    says{"": "A link opens {1}, which looks like a throwaway site.", "planted": "A link opens a page that seems to have been planted on {1}."},
	Priors:  priors{"cheap": 0.8, "random": 0.6, "planted": 1, "generic": 0.8},
	detect:  detectLinkThrowaway,
}, {
	Code:    "LINK_LISTED",
	Title:   "A link is on a list of known phishing",
	Meaning: "The link is on a list of phishing or malware sites that your administrator has installed.",
	Example: "A sign-in page that others have already reported.",
	Advice:  "Don't open the link. If you already have, tell your IT team.",
	Says:    says{"": "A link to {1} is on a list of known phishing sites."},
	Priors:  priors{"": 8},
	Fixed:   true,
	detect: func(f *facts) finding {
		// Even one that seems hidden: some client may show it.
		i := slices.IndexFunc(f.links, func(l link) bool { return f.site.feed.Lists(l.url) })
		if i < 0 {
			return finding{}
		}
		return found("", f.links[i].to.defanged())
	},
}, {
	Code:    "QR_LINK",
	Title:   "A link inside a QR code",
	Meaning: "A picture holds a QR code with a link, which moves you to a phone where the address is harder to check. Tickets and invoices carry QR codes too.",
	Example: "\"Scan this code to keep your sign-in working.\"",
	Advice:  "Don't scan a code in order to sign in or pay, unless you expected it.",
	Says:    says{"": "A QR code opens {1}."},
	Priors:  priors{"": 0.4, "foreign": 2},
	Fixed:   true,
	detect: func(f *facts) finding {
		if l := f.links.find(func(l *link) bool { return l.origin == inQR && f.foreign(l) }); l != nil {
			return found("", l.to.defanged()).plus("foreign", true)
		}
		return f.linkFinding(func(l *link) bool { return l.origin == inQR })
	},
}}

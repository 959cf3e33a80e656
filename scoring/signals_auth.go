package scoring

const authAligned Code = "AUTH_ALIGNED"

// The corpus cannot teach these weights: old signatures no longer verify, and
// little of its honest mail has results.
var authSignals = []Signal{{
	Code:    "SPF_FAIL",
	Title:   "Sent from a server that the domain doesn't allow",
	Meaning: "The sending domain lists the servers that may send its mail (SPF), and this one is not among them. Forwarding causes this too.",
	Example: "Mail for bank.example that came from a home computer.",
	Advice:  "Don't rely on the sender's address.",
	Says:    says{"": "It was sent from a server that its domain does not allow."},
	Priors:  priors{"": 0.8, "soft": 0.4, "explained": 0},
	Fixed:   true,
	detect: func(f *facts) finding {
		switch {
		case f.auth.SPF != Fail && f.auth.SPF != SoftFail:
			return finding{}
		case f.authentic() || f.relayed():
			return found("explained")
		case f.auth.SPF == SoftFail:
			return found("soft")
		}
		return found("")
	},
}, {
	Code:    "DKIM_FAIL",
	Title:   "The signature is broken",
	Meaning: "The message has a digital signature (DKIM) that doesn't match it. Mailing lists and gateways often break signatures, so alone this says little.",
	Example: "A signed message whose text was changed on the way.",
	Advice:  "Don't rely on the sender's address.",
	Says:    says{"": "Its digital signature does not match."},
	Priors:  priors{"": 0.3, "explained": 0},
	Fixed:   true,
	detect: func(f *facts) finding {
		if f.auth.DKIM == Fail && (f.authentic() || f.relayed()) {
			return found("explained")
		}
		return when(f.auth.DKIM == Fail)
	},
}, {
	Code:    "DMARC_FAIL",
	Title:   "The sender's domain doesn't vouch for it",
	Meaning: "The domain in the From line says how to recognise its mail (DMARC), and this message fails the test. Lists and forwarding can cause this too.",
	Example: "A message \"from\" bank.example that the bank neither sent nor signed.",
	Advice:  askAnotherWay,
	Says:    says{"": "It claims to come from {1}, but that domain does not vouch for it."},
	Priors:  priors{"": 1.2, "strict": 0.8, "known": 1.2, "explained": 0.2},
	Fixed:   true,
	detect: func(f *facts) finding {
		if f.auth.DMARC != Fail {
			return finding{}
		}
		if f.relayed() {
			return found("explained", f.from.defanged())
		}
		return found("", f.from.defanged()).
			plus("strict", f.auth.Policy == "reject" || f.auth.Policy == "quarantine").
			plus("known", f.from.partner || f.from.famous())
	},
}, {
	Code:    "OWN_DOMAIN_SPOOF",
	Title:   "It only claims to come from your organisation",
	Meaning: "The From line has one of your own domains, but the message came from outside with no proof of that. A service that sends in your name without being set up for it looks the same.",
	Example: "Mail \"from\" director@corp.example, handed over by an unknown server.",
	Advice:  askAnotherWay,
	Says:    says{"": "It claims to come from your organisation, but came from outside."},
	Priors:  priors{"": 1.2, "failed": 1.3},
	Fixed:   true,
	detect: func(f *facts) finding {
		a := f.auth
		checked := a.DMARC == Fail || a.SPF != Unknown && a.DKIM != Unknown
		return when(f.from.own && !a.Local && checked && !a.Aligned && a.DMARC != Pass && !f.relayed()).
			plus("failed", a.DMARC == Fail || a.SPF == Fail)
	},
}, {
	Code:    authAligned,
	Title:   "It really comes from a domain you know",
	Meaning: "The message provably comes from your organisation, a partner or a well-known brand, which lowers the score. An account there can still be stolen, so it counts for nothing beside a suspect link or file.",
	Example: "A receipt signed by the shop's own domain.",
	Advice:  "Still think before you act on an unusual request.",
	Says:    says{"": "It really comes from {1}."},
	Priors:  priors{"": -1.5, "outweighed": 0},
	Fixed:   true,
	detect: func(f *facts) finding {
		if !f.authentic() || !f.from.known() || f.from.host.Freemail() || f.from.Tenant() {
			return finding{}
		}
		return found("", f.from.Host)
	},
}}

// outweighs reports whether a sign keeps authentication from lowering the
// score: a real account can be stolen, and a real service can carry a lure.
func (sign fired) outweighs() bool {
	switch sign.Code {
	case "LINK_HTTP":
		return false
	case "PAYMENT_CHANGE", "CALLBACK", "CREDENTIAL_FORM":
		return true
	}
	return sign.Group == "Links" || sign.Group == "Attachments"
}

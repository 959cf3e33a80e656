package scoring

import "phishmark/scoring/wording"

const wordingCode Code = "WORDING"

// saying returns a detector for phrases of one kind.
func saying(kind wording.Kind) func(*facts) finding {
	return func(f *facts) finding { return f.saying(kind) }
}

func (f *facts) saying(kind wording.Kind) finding {
	seen := when(f.has(kind))
	seen.phrases = f.phrases[kind]
	return seen
}

// wordingSignal has no detector: it is the text model's.
var wordingSignal = Signal{
	Code:    wordingCode,
	Title:   "It reads like known phishing",
	Meaning: "Its choice of words is closer to phishing than to honest mail. Real security notices can read the same way.",
	Example: "\"We noticed unusual activity. Click below to restore access.\"",
	Advice:  "Ask yourself whether you expected it, and go to the site by yourself.",
	Says:    says{"": "Its wording resembles known phishing."},
}

var wordingSignals = []Signal{{
	Code:    "GENERIC_GREETING",
	Title:   "It doesn't greet you by name",
	Meaning: "The greeting would fit anyone, or there is none. Announcements and newsletters are the same.",
	Example: "\"Dear customer,\"",
	Advice:  "Be more careful if it also asks you to do something.",
	Says:    says{"": "It does not greet you by name."},
	Priors:  priors{"": 0.2},
	detect:  func(f *facts) finding { return when(f.says.Greeting != wording.NamedGreeting) },
}, {
	Code:    "URGENCY",
	Title:   "It presses you to act at once",
	Meaning: "Haste leaves no time to check. Real deadlines and sales sound urgent too.",
	Example: "\"You must respond within 24 hours.\"",
	Advice:  "Take five minutes. A real request survives a check.",
	Says:    says{"": "It presses you to act at once."},
	Priors:  priors{"": 0.3},
	detect:  saying(wording.Urgency),
}, {
	Code:    "THREAT",
	Title:   "It threatens you",
	Meaning: "It says that you will lose an account, money or a parcel, or face trouble, unless you act. Real reminders can name consequences too.",
	Example: "\"Otherwise your mailbox will be closed.\"",
	Advice:  "Check the account in the way you usually do, not through the message.",
	Says:    says{"": "It threatens you with a loss or a penalty."},
	Priors:  priors{"": 0.7, "extortion": 3},
	detect: func(f *facts) finding {
		return f.saying(wording.Threat).or(f.saying(wording.Extortion).as("extortion"))
	},
}, {
	Code:    "INFO_REQUEST",
	Title:   "It asks for personal data",
	Meaning: "It asks you to give or confirm a password, a code, or personal or bank details. No honest organisation asks for a password by mail.",
	Example: "\"Reply with your user name and password.\"",
	Advice:  "Send nothing. Give such details only on a site that you opened by yourself.",
	Says:    says{"": "It asks for personal details.", "secret": "It asks for a password, a code or bank details."},
	Priors:  priors{"": 0.6, "secret": 2.2, "typed": 1.5},
	detect: func(f *facts) finding {
		seen := f.saying(wording.InfoRequest)
		if f.handOver {
			return seen.as("secret").plus("", true)
		}
		// Typing a password is a risk only on a stranger's page.
		return seen.plus("typed", f.has(wording.Secret) && f.from.Host != "" && (len(f.attached) > 0 || f.links.find(f.stray) != nil))
	},
}, {
	Code:    "ACCOUNT_LURE",
	Title:   "It tells you to sign in or verify something",
	Meaning: "It sends you to confirm an account, open a waiting document or release a parcel: the usual ways to a false sign-in page. Real services send such notices too.",
	Example: "\"Three messages are on hold. Sign in to release them.\"",
	Advice:  typeTheAddress,
	Says: says{
		"":         "It tells you to sign in or verify an account.",
		"document": "It says that a document or message is waiting for you.",
		"parcel":   "It says that a parcel is being held.",
	},
	Priors: priors{"": 0.4, "document": 0.4, "parcel": 0.6},
	detect: func(f *facts) finding {
		return f.saying(wording.AccountAction).or(f.saying(wording.Document).as("document")).or(f.saying(wording.Delivery).as("parcel"))
	},
}, {
	Code:    "PAYMENT_CHANGE",
	Title:   "It changes how or where you pay",
	Meaning: "It gives new bank details, asks for gift cards, or wants a payment made outside the usual process. Suppliers do sometimes change banks.",
	Example: "\"Please send this and future payments to our new account.\"",
	Advice:  "Pay nothing until you have rung the supplier on a number that you already had.",
	Says:    says{"": "It asks you to pay in a new or unusual way."},
	Priors:  priors{"": 3},
	detect:  saying(wording.PaymentChange),
}, {
	Code:    "PROCESS_BYPASS",
	Title:   "It asks you to skip the usual safeguards",
	Meaning: "It asks for secrecy, steers you away from the usual channel, or tells you to switch off a protection.",
	Example: "\"Don't call, I'm in a meeting. Keep this between us.\"",
	Advice:  "Follow the usual process anyway. A real colleague will understand.",
	Says:    says{"": "It asks for secrecy or to skip the usual channels.", "run": "It asks you to run a file or enable its content."},
	Priors:  priors{"": 1, "run": 1.5, "outsider": 1.2},
	detect: func(f *facts) finding {
		// Such a favour is asked by a colleague, or by someone posing as one.
		outsider := f.external() && !f.from.partner && (f.from.Freemail() || f.says.Role == "executive" || f.from.imitatesSite)
		return f.saying(wording.Bypass).plus("outsider", outsider).or(f.saying(wording.RunContent).as("run"))
	},
}, {
	Code:    "CALLBACK",
	Title:   "It tells you to ring about a charge",
	Meaning: "It reports a purchase or renewal and gives a number to ring if you want to cancel. The number reaches the sender, who asks for access to your computer or bank.",
	Example: "\"You were charged 399.99. To cancel, call 555-0100 today.\"",
	Advice:  "Don't ring that number. Look at your bank statement, or ring the number on your card.",
	Says:    says{"": "It tells you to ring a number about a charge."},
	Priors:  priors{"": 1, "stranger": 1.5},
	detect: func(f *facts) finding {
		return f.saying(wording.Callback).plus("stranger", f.external() && !f.linksHome && !f.from.familiar())
	},
}, {
	Code:    "WINDFALL",
	Title:   "It promises a prize or a fortune",
	Meaning: "It says that you have won, inherited or are owed something, which you must claim. Shops do run real competitions.",
	Example: "\"You have been selected. Pay only the postage.\"",
	Advice:  "Pay no fee and give no details for a prize that you never entered for.",
	Says:    says{"": "It promises a prize, a refund or a large sum."},
	Priors:  priors{"": 0.7, "fortune": 1},
	detect:  func(f *facts) finding { return f.saying(wording.Prize).or(f.saying(wording.Windfall).as("fortune")) },
}, wordingSignal}

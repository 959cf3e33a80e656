package wording

// label is what a pattern says about the words it matches: a Kind, or the
// part that they play in a greeting, signature or request.
type label uint8

const (
	urgency label = iota
	threat
	infoRequest
	accountAction
	paymentChange
	bypass
	callback
	prize
	windfall
	delivery
	document
	runContent
	extortion

	hello
	title
	anyone
	notName
	signOff

	roleIT
	roleHR
	roleFinance
	roleExecutive
	roleLegal
	roleFacilities

	topicLogin
	topicMoney
	topicIdentity
	topicGiftCard

	typed
	byReply

	labelCount
	kindCount = hello
)

// labelNames holds the names that the pattern files use.
var labelNames = [labelCount]string{
	urgency: string(Urgency), threat: string(Threat), infoRequest: string(InfoRequest),
	accountAction: string(AccountAction), paymentChange: string(PaymentChange), bypass: string(Bypass),
	callback: string(Callback), prize: string(Prize), windfall: string(Windfall), delivery: string(Delivery),
	document: string(Document), runContent: string(RunContent), extortion: string(Extortion),

	hello: "hello", title: "title", anyone: "anyone", notName: "not-name", signOff: "sign-off",

	roleIT: "it", roleHR: "hr", roleFinance: "finance", roleExecutive: "executive",
	roleLegal: "legal", roleFacilities: "facilities",

	topicLogin: "login-secret", topicMoney: "money-secret", topicIdentity: "identity-secret", topicGiftCard: "gift-card",

	typed: "typed", byReply: "by-reply",
}

// labels is a set with a bit for each label.
type labels uint32

func (s labels) has(l label) bool { return s&(1<<l) != 0 }

const secretTopics labels = 1<<topicLogin | 1<<topicMoney | 1<<topicIdentity

package scoring

// Evidence is all that the model sees of a message. It is masked, so it can
// be kept, and trained on later without the message.
type Evidence struct {
	Text   string   `json:"text"`             // the subject on the first line, then the visible text
	Sender string   `json:"sender,omitempty"` // the From domain
	Marks  []string `json:"marks"`            // the signals that fired, with their grades
}

// Digest is what may be kept of a message for a reviewer.
type Digest struct {
	From        string // the address
	FromName    string // masked
	ReplyTo     string
	Subject     string // masked
	Links       []DigestLink
	Attachments []string
	Evidence    Evidence

	// Campaign is equal for most copies of one mailing.
	Campaign uint64
}

// DigestLink is a link cut to scheme and host, since paths hold live tokens.
type DigestLink struct {
	Shown  string `json:"shown"`  // the masked anchor text, or the host it shows
	Target string `json:"target"` // after unwrapping
}

// Digest summarises a message that was judged with auth.
func (r *Reading) Digest(auth Auth) Digest { return Digest{} }

package markup

import (
	"bytes"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/html"
)

type tokenKind int

const (
	endOfInput tokenKind = iota
	textToken
	startTag
	endTag
	commentToken
	cdataToken
)

type attribute struct{ name, value []byte } // the value still has its entities

// maxAttributes bounds the attributes kept for a tag.
const maxAttributes = 256

// tokenizer splits markup as the HTML standard does (section 13.2.5).
//
// It runs on tdewolff's lexer, which is much faster than x/net/html but
// made for honest pages. Wherever the two would part, so that a lure could pass
// for a comment or an attribute, the tokenizer mends the bytes ahead of the
// lexer or steps over them itself. A fuzz test holds it to x/net/html.
type tokenizer struct {
	buf     []byte
	in      *parse.Input
	lexer   *html.Lexer
	foreign bool // inside SVG, where CDATA sections exist

	data        []byte // text, or a lower-cased tag name
	attrs       []attribute
	selfClosing bool
}

// reset starts on buf, which it overwrites, along with the byte after it.
func (t *tokenizer) reset(buf []byte) {
	t.in = parse.NewInputBytes(buf)
	t.buf, t.lexer, t.foreign = t.in.Bytes(), html.NewLexer(t.in), false
}

func (t *tokenizer) rest() []byte { return t.buf[t.in.Offset():] }

func (t *tokenizer) skip(n int) {
	t.in.Move(n)
	t.in.Skip()
}

func (t *tokenizer) next() tokenKind {
	rest := t.rest()
	if len(rest) > 1 && rest[0] == '<' {
		switch c := rest[1]; {
		case isLetter(c):
			return t.tag(startTag, rest[1:])
		case c == '/' && len(rest) > 2 && isLetter(rest[2]):
			return t.tag(endTag, rest[2:])
		case c == '!' || c == '?' || c == '/' && len(rest) > 2:
			return t.comment(rest)
		}
	}
	if len(rest) == 0 {
		return endOfInput
	}
	n := len(rest)
	if i := bytes.IndexByte(rest[1:], '<'); i >= 0 {
		n = i + 1
	}
	t.data = rest[:n]
	t.skip(n)
	return textToken
}

// tag reads the tag whose name starts the given rest of the input.
func (t *tokenizer) tag(kind tokenKind, name []byte) tokenKind {
	t.attrs, t.selfClosing = t.attrs[:0], false
	n := 0
	for n < len(name) && 'a' <= name[n] && name[n] <= 'z' {
		n++
	}
	if n < len(name) && name[n] == '>' { // most tags are a bare name
		t.data = name[:n]
		t.skip(len(t.rest()) - len(name) + n + 1)
		return kind
	}
	if kind == endTag { // read as a start tag, since quotes count in both
		t.skip(1)
		t.rest()[0] = '<'
	}
	// Under another initial the lexer takes no tag for the start of raw text
	// or XML. That depends on the open elements, which only the caller knows.
	initial := name[0]
	name[0] = 'z'
	mendName(name, '>')
	t.lexer.Next()
	name[0] = initial | 0x20
	t.data = t.lexer.Text()
	for {
		t.mendAttribute()
		switch token, _ := t.lexer.Next(); token {
		case html.AttributeToken:
			if len(t.attrs) < maxAttributes || isVital(t.lexer.AttrKey()) && t.attr(string(t.lexer.AttrKey())) == nil {
				t.attrs = append(t.attrs, attribute{t.lexer.AttrKey(), unquote(t.lexer.AttrVal())})
			}
		case html.ErrorToken:
			return endOfInput
		default:
			t.selfClosing = token == html.StartTagVoidToken
			return kind
		}
	}
}

// isVital reports whether an attribute is kept however many come before it.
func isVital(name []byte) bool {
	switch string(name) {
	case "href", "xlink:href", "src", "action", "formaction", "type", "http-equiv", "content", "style", "class", "id":
		return true
	}
	return false
}

// mendAttribute readies the next attribute: slashes before it are blanks, and
// its name may start with an equals sign.
func (t *tokenizer) mendAttribute() {
	rest := t.rest()
	for i, c := range rest {
		switch {
		case isSpace(c):
		case c == '/' && !bytes.HasPrefix(rest[i:], []byte("/>")):
			rest[i] = ' '
		default:
			if c == '=' {
				rest[i] = '_'
			}
			mendName(rest[i:], '=')
			return
		}
	}
}

// mendName makes a slash end the name that b starts with.
func mendName(b []byte, end byte) {
	for i, c := range b {
		if c > '>' {
			continue
		}
		if c == '/' && !bytes.HasPrefix(b[i:], []byte("/>")) {
			b[i] = ' '
			if after := trimLeft(b[i:]); len(after) > 0 && after[0] == '=' {
				after[0] = '_'
			}
			return
		}
		if c == end || c == '>' || isSpace(c) {
			return
		}
	}
}

func unquote(value []byte) []byte {
	if len(value) >= 2 && (value[0] == '"' || value[0] == '\'') {
		return value[1 : len(value)-1]
	}
	if value == nil {
		return []byte{}
	}
	return value
}

// attr returns the value of the first attribute of that name, or nil.
func (t *tokenizer) attr(name string) []byte {
	for i := range t.attrs {
		if string(t.attrs[i].name) == name {
			return t.attrs[i].value
		}
	}
	return nil
}

// comment reads a comment, or a declaration, which browsers take for one.
func (t *tokenizer) comment(rest []byte) tokenKind {
	if t.foreign && bytes.HasPrefix(rest, []byte("<![CDATA[")) {
		var after []byte
		t.data, after, _ = bytes.Cut(rest[len("<![CDATA["):], []byte("]]>"))
		t.skip(len(rest) - len(after))
		return cdataToken
	}
	isComment := bytes.HasPrefix(rest, []byte("<!--"))
	for end := 0; ; {
		i := bytes.IndexByte(rest[end:], '>')
		if i < 0 {
			t.data = nil
			t.skip(len(rest))
			return commentToken
		}
		end += i + 1
		if t.data = rest[:end-1]; !isComment || bytes.HasSuffix(t.data, []byte("--")) || bytes.HasSuffix(t.data[4:], []byte("--!")) {
			t.skip(end)
			return commentToken
		}
	}
}

// rawText returns all up to the end tag of an element that holds no markup.
func (t *tokenizer) rawText(name string) []byte {
	rest := t.rest()
	end := 0
	comment, nested := -1, false // in a script, "<!-- <script>" takes an end tag for itself
	for ; end < len(rest); end++ {
		i := bytes.IndexByte(rest[end:], '<')
		if i < 0 || name == "plaintext" {
			end = len(rest)
			break
		}
		if comment >= 0 && bytes.Contains(rest[end:end+i], []byte("-->")) {
			comment, nested = -1, false
		}
		end += i
		switch tag := rest[end+1:]; {
		case len(tag) > 0 && tag[0] == '/' && startsWithName(tag[1:], name):
			if !nested {
				t.skip(end)
				return rest[:end]
			}
			nested = false
		case name == "script" && bytes.HasPrefix(tag, []byte("!--")):
			comment = end
		case comment >= 0 && startsWithName(tag, name):
			nested = true
		}
	}
	t.skip(end)
	return rest[:end]
}

func startsWithName(b []byte, name string) bool {
	n := len(name)
	return len(b) > n && hasPrefixFold(b, name) && (isSpace(b[n]) || b[n] == '>' || b[n] == '/')
}

package markup

import (
	"bytes"
	"context"

	"phishmark/scoring/message"
)

// renderer makes one pass over a document's tokens.
type renderer struct {
	tokenizer
	tree
	entities entityDecoder
	sheet    sheet
	cascade  cascade
	styles   [64]parsedStyle
	source   []byte // a copy for the tokenizer to overwrite

	page       Page
	out        writer
	anchor     anchor
	links      map[Link]struct{}
	images     map[string]struct{}
	restyle    bool // the pass must be repeated, with all style rules known
	inComment  bool
	tokenCount int
}

func newRenderer() *renderer {
	return &renderer{
		tree:     tree{nearest: make([]int32, knownTags+maxOtherTags+1), others: map[string]*tag{}},
		entities: entityDecoder{known: map[string]string{}},
		sheet:    sheet{index: map[string]int32{}},
		links:    map[Link]struct{}{},
		images:   map[string]struct{}{},
	}
}

func (r *renderer) limit(l message.Limit) { r.page.Limit = max(r.page.Limit, l) }

func (r *renderer) render(ctx context.Context, src []byte) Page {
	if len(src) > MaxSize {
		src = src[:MaxSize]
		r.limit(message.Partial)
	}
	if cap(r.source) <= len(src) {
		r.source = make([]byte, len(src)+1, max(len(src)+1, 64<<10))
	}
	r.source = append(r.source[:0], src...)
	r.tokenizer.reset(r.source)
	r.tree.reset()
	r.out.reset()
	r.restyle, r.tokenCount = false, 0
	r.run(ctx)
	r.closeAnchor()
	if r.sheet.overflown {
		r.limit(message.Partial)
	}
	page := r.page
	page.Text, page.Hidden, page.Splits = r.out.finish()
	r.page = Page{}
	clear(r.links)
	clear(r.images)
	for i := range r.styles {
		r.styles[i].source = nil
	}
	return page
}

func (r *renderer) run(ctx context.Context) {
	for {
		if r.tokenCount%1024 == 0 && ctx.Err() != nil {
			r.limit(message.Partial)
			return
		}
		r.tokenCount++
		r.foreign = r.top().drawing
		switch r.next() {
		case endOfInput:
			return
		case textToken:
			r.text(r.entities.decode(r.data, false))
		case cdataToken:
			r.text(r.data)
		case startTag:
			r.start(r.lookup(r.data))
		case endTag:
			r.finish(r.lookup(r.data))
		case commentToken:
			r.conditional(ctx, r.data)
		}
	}
}

func (r *renderer) text(b []byte) {
	switch l := r.inherited(0); {
	case l.inert:
	case len(trimLeft(b)) == 0 && !l.pre:
		if !l.absent() && !l.tiny() {
			r.out.separate(' ')
		}
	case l.hidesText():
		takesRoom := !l.absent() && !l.tiny()
		r.out.hide(b, takesRoom)
		r.anchor.clickable = r.anchor.clickable || takesRoom && !l.invisible
	default:
		r.out.show(b, l.pre)
	}
}

func (r *renderer) start(kind *tag) {
	ignored := !r.implyEnds(kind) || kind.name == "head"
	r.settle()
	if ignored {
		return
	}
	l := *r.inherited(kind.traits)
	drawing := l.drawing
	l.enter(kind)
	d := r.styleOf(kind)
	if kind.name == "html" || kind.name == "body" {
		r.styleRoot(d)
		return
	}
	l.apply(d, kind)
	breaks := kind.is(block) && !d.is(display, displayInline) || d.is(display, displayBlock)
	if breaks = breaks && !l.gone && !l.inert; breaks {
		r.out.separate('\n')
	} else if kind.is(block) {
		r.out.endHiddenRun()
	}
	if !l.inert {
		r.inspect(kind, &l, d)
	}
	switch {
	case kind.name == "style" && !(drawing && r.selfClosing) && !(drawing && r.hasMarkup()):
		r.styleSheet(l.inert)
	case kind.is(raw) && !drawing:
		r.rawContent(kind, l)
	case kind.is(void) && !drawing, r.selfClosing && l.drawing:
	case len(r.open) >= MaxDepth:
		r.limit(message.Structural)
		r.top().look = defaultLook
	case kind.name == "form" && r.top().is(tableFrame): // such a form is left empty
	default:
		l.inert = l.inert || drawing && isUndrawn(kind)
		r.push(kind, l, breaks)
	}
}

// enter applies the style that browsers give an element of that kind.
func (l *look) enter(kind *tag) {
	if kind.is(ownFont) { // for tables, only in quirks mode, as much mail is
		l.size = max(l.size, defaultFontSize)
		if l.color == transparent || alike(l.color, l.background) {
			l.color = unknownColor
		}
	}
	switch kind.name {
	case "a", "mark", "button":
		l.color = unknownColor
	case "template":
		l.inert = true
	case "svg":
		l.drawing = true
	case "foreignobject":
		l.drawing = false
	case "pre", "textarea", "xmp", "plaintext":
		l.pre = true
	}
}

// isUndrawn reports whether an SVG element holds text that isn't drawn.
func isUndrawn(kind *tag) bool {
	switch kind.name {
	case "script", "style", "title", "desc", "metadata":
		return true
	}
	return false
}

// hasMarkup reports whether tags come before the end of an SVG style element,
// where unlike in HTML they count.
func (r *renderer) hasMarkup() bool {
	rest := r.rest()
	i := bytes.IndexByte(rest, '<')
	return i >= 0 && !hasPrefixFold(rest[i:], "</style")
}

// styleRoot applies the colours of html or body. Webmail drops those tags, so
// they hide nothing.
func (r *renderer) styleRoot(d *declarations) {
	const kept = 1<<color | 1<<backgroundColor | 1<<backgroundImage
	d.set &= kept
	d.unsure &= kept
	root := &r.open[0].look
	root.apply(d, tagRoot)
	if root.hidesText() {
		root.color = unknownColor
	}
}

func (r *renderer) styleSheet(inert bool) {
	depth := 0
	if media := trim(r.attr("media")); len(media) > 0 && !equalFold(media, "all") && !equalFold(media, "screen") {
		depth = 1
	}
	kind := trim(r.attr("type"))
	css := r.rawText("style")
	if inert || r.sheet.complete || len(kind) > 0 && !equalFold(kind, "text/css") {
		return
	}
	if r.inComment { // only Outlook reads it
		depth = 1
	}
	blankComments(css)
	before := r.sheet.count
	r.sheet.hides = false
	r.sheet.add(css, depth)
	if r.sheet.hides && len(r.out.visible) > 0 || r.sheet.count > before && len(r.out.hidden) > 0 {
		r.restyle = true
	}
}

// rawContent reads an element that holds no markup. Most such are not shown.
func (r *renderer) rawContent(kind *tag, l look) {
	content := r.rawText(kind.name)
	if l.pre && kind.is(block) {
		r.push(kind, l, true)
		r.text(r.entities.decode(content, false))
	}
}

func (r *renderer) finish(kind *tag) {
	if kind.name == "a" || kind == r.anchor.kind {
		r.closeAnchor()
	}
	if (kind.name == "br" || kind == tagP && r.nearest[tagP.id] == 0) && !r.top().gone {
		r.ended = true // stray, these end tags make an element
	}
	r.end(kind)
	r.settle()
}

// settle acts on the elements that have just closed.
func (r *renderer) settle() {
	if r.ended {
		r.out.separate('\n')
		r.ended = false
	}
	if r.anchor.scope >= int32(len(r.open)) {
		r.closeAnchor()
	}
}

// conditional renders a comment that Outlook shows, if it holds a link.
func (r *renderer) conditional(ctx context.Context, comment []byte) {
	if r.inComment || !hasPrefixFold(comment, "<!--[if") {
		return
	}
	_, content, _ := bytes.Cut(comment, []byte(">"))
	if containsFold(content, "<v:fill") || containsFold(content, "<v:image") {
		r.top().background = unknownColor
	}
	if !containsFold(content, "href") || len(r.open) >= MaxDepth {
		return
	}
	// Its tags may not pair with those outside, so it gets a tree of its own.
	r.closeAnchor()
	outerTokens, outerTree := r.tokenizer, r.tree
	r.tree = tree{nearest: make([]int32, len(r.nearest)), others: r.others}
	r.open = append(r.open, element{tag: tagRoot, look: defaultLook})
	r.top().background = unknownColor
	r.tokenizer.reset(content[:len(content)-min(len(content), len("--"))])
	r.inComment = true
	r.run(ctx)
	r.closeAnchor()
	r.out.separate('\n')
	r.tokenizer, r.tree, r.inComment = outerTokens, outerTree, false
}

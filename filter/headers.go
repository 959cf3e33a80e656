package filter

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"phishmark/scoring"
)

// The header fields that phishmark owns.
const (
	headerPrefix  = "X-Phish-"
	headerScore   = headerPrefix + "Score"
	headerLevel   = headerPrefix + "Level"
	headerFlag    = headerPrefix + "Flag"
	headerReasons = headerPrefix + "Reasons"
	headerSummary = headerPrefix + "Summary"
	headerHelp    = headerPrefix + "Help"
	headerModel   = headerPrefix + "Model"
)

var headerNames = [...]string{headerScore, headerLevel, headerFlag, headerReasons, headerSummary, headerHelp, headerModel}

const (
	lineLength        = 78  // RFC 5322 section 2.1.1
	maxLineLength     = 998 // the same
	encodedLineLength = 76  // RFC 2047 section 2
	maxTextRunes      = 600
	fold              = "\n " // the MTA adds the carriage return
)

type header struct{ name, value string }

// verdictHeaders returns the fields to add, top first, as printable ASCII.
func verdictHeaders(v scoring.Verdict, learnURL string) []header {
	headers := make([]header, 0, len(headerNames))
	add := func(name, text string) { headers = append(headers, header{name, fieldValue(name, text)}) }

	codes := make([]string, len(v.Reasons))
	for i, r := range v.Reasons {
		codes[i] = string(r.Code)
	}
	if v.Level != scoring.Unscored {
		add(headerScore, strconv.Itoa(v.Score))
	}
	add(headerLevel, string(v.Level))
	if v.Level == scoring.High {
		add(headerFlag, "YES")
	} else {
		add(headerFlag, "NO")
	}
	if len(codes) > 0 {
		add(headerReasons, strings.Join(codes, ", "))
	} else {
		add(headerReasons, "none")
	}
	if v.Level == scoring.Medium || v.Level == scoring.High {
		if v.Summary != "" {
			add(headerSummary, v.Summary)
		}
		if learnURL != "" {
			headers = append(headers, header{headerHelp, helpLink(learnURL, codes)})
		}
	}
	add(headerModel, v.Model)
	return headers
}

// helpLink cannot be folded, so the weakest codes are left off if need be.
func helpLink(learnURL string, codes []string) string {
	link := learnURL + "/why?codes=" + strings.Join(codes, ",")
	for len(headerHelp+": ")+len(link) > maxLineLength {
		link = link[:strings.LastIndexByte(link, ',')]
	}
	return link
}

// fieldValue makes any text safe as the value of an unstructured field.
func fieldValue(name, text string) string {
	used := len(name) + len(": ")
	if used+len(text) <= lineLength && isPlain(text) {
		return text
	}
	words := strings.Fields(printable(text))
	tooLong := func(word string) bool { return used+len(word) > lineLength }
	if text = strings.Join(words, " "); !isPlain(text) || slices.ContainsFunc(words, tooLong) {
		return encodeWords(text, used)
	}
	var b strings.Builder
	for i, word := range words {
		if i > 0 && used+1+len(word) > lineLength {
			b.WriteString(fold)
			used = 1
		} else if i > 0 {
			b.WriteByte(' ')
			used++
		}
		b.WriteString(word)
		used += len(word)
	}
	return b.String()
}

// isPlain reports whether a mail client shows text as it is. One would decode
// "=?" as the start of an encoded word.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) && !strings.Contains(text, "=?")
}

// printable bounds text, and blanks control and direction characters.
func printable(text string) string {
	n := 0
	return strings.Map(func(r rune) rune {
		switch n++; {
		case n > maxTextRunes:
			return -1
		case !unicode.IsGraphic(r):
			return ' '
		}
		return r
	}, text)
}

// encodeWords writes text as RFC 2047 encoded words, one a line. Package mime
// would leave no room for the field's name on the first.
func encodeWords(text string, used int) string {
	const open, shut = "=?utf-8?b?", "?="
	var lines []string
	for ; text != ""; used = 1 {
		n := min(len(text), (encodedLineLength-used-len(open+shut))/4*3)
		for n < len(text) && !utf8.RuneStart(text[n]) {
			n--
		}
		lines = append(lines, open+base64.StdEncoding.EncodeToString([]byte(text[:n]))+shut)
		text = text[n:]
	}
	return strings.Join(lines, fold)
}

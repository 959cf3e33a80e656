package message

import (
	"bytes"
	"encoding/base64"
	"strings"
)

// decodeTransfer undoes a Content-Transfer-Encoding. An unknown one is read as
// none, as clients do. Line ends outside base64 become LF, so that the result
// doesn't depend on how the message was stored.
func decodeTransfer(data []byte, encoding string) []byte {
	switch {
	case strings.Contains(encoding, "base64"):
		return decodeBase64(data)
	case strings.Contains(encoding, "quoted"):
		return decodeQuotedPrintable(data)
	case strings.Contains(encoding, "uue"):
		return decodeUU(data)
	case bytes.IndexByte(data, 0) >= 0: // binary data has no lines
		return data
	}
	return toLF(data)
}

// toLF copies data only if it has a CR.
func toLF(data []byte) []byte {
	if bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	out := make([]byte, 0, len(data))
	for len(data) > 0 {
		line, rest := cutLine(data)
		if out = append(out, line...); rest != nil {
			out = append(out, '\n')
		}
		data = rest
	}
	return out
}

// decodeBase64 skips bytes outside the alphabet (RFC 2045 section 6.8) and
// reads on after padding, since some senders encode each line by itself.
func decodeBase64(data []byte) []byte {
	out := make([]byte, len(data)/4*3+3)
	if n, err := base64.StdEncoding.Decode(out, data); err == nil {
		return out[:n]
	}
	out = out[:0]
	var bits, count uint
	for _, c := range data {
		if c == '=' {
			count = 0
		} else if v := sextets[c]; v >= 0 {
			bits = bits<<6 | uint(v)
			if count += 6; count >= 8 {
				count -= 8
				out = append(out, byte(bits>>count))
			}
		}
	}
	return out
}

// sextets holds the value of each base64 digit, and -1 for other bytes.
var sextets = func() (table [256]int8) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	for c := range table {
		table[c] = int8(strings.IndexByte(alphabet, byte(c)))
	}
	return table
}()

// decodeQuotedPrintable takes lines of any length and keeps bad escapes as
// they stand (RFC 2045 section 6.7).
func decodeQuotedPrintable(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for len(data) > 0 {
		line, rest := cutLine(data)
		for len(line) > 0 && isBlank(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if last := len(line) - 1; last >= 0 && line[last] == '=' {
			out = appendUnescaped(out, line[:last], '=')
		} else if out = appendUnescaped(out, line, '='); rest != nil {
			out = append(out, '\n')
		}
		data = rest
	}
	return out
}

// appendUnescaped appends s, decoding each mark that two hex digits follow.
func appendUnescaped(out, s []byte, mark byte) []byte {
	for len(s) > 0 {
		if s[0] != mark {
			i := bytes.IndexByte(s, mark)
			if i < 0 {
				break
			}
			out, s = append(out, s[:i]...), s[i:]
		}
		if len(s) >= 3 && hexValue(s[1])|hexValue(s[2]) < 16 {
			out, s = append(out, hexValue(s[1])<<4|hexValue(s[2])), s[3:]
		} else {
			out, s = append(out, mark), s[1:]
		}
	}
	return append(out, s...)
}

// hexValue returns 16 for a byte that is no hex digit.
func hexValue(c byte) byte {
	switch {
	case '0' <= c && c <= '9':
		return c - '0'
	case 'a' <= c|0x20 && c|0x20 <= 'f':
		return c | 0x20 - 'a' + 10
	}
	return 16
}

// decodeUU reads the x-uuencode encoding, which Outlook and Thunderbird still open.
func decodeUU(data []byte) []byte {
	_, lines, ok := bytes.Cut(data, []byte("begin "))
	if !ok {
		return toLF(data)
	}
	out := make([]byte, 0, len(lines)/4*3)
	for _, lines = cutLine(lines); len(lines) > 0; {
		var line []byte
		if line, lines = cutLine(lines); string(line) == "end" {
			break
		}
		if len(line) == 0 {
			continue
		}
		end := len(out) + int((line[0]-' ')&63)
		for line = line[1:]; len(line) >= 4; line = line[4:] {
			a, b, c, d := (line[0]-' ')&63, (line[1]-' ')&63, (line[2]-' ')&63, (line[3]-' ')&63
			out = append(out, a<<2|b>>4, b<<4|c>>2, c<<6|d)
		}
		out = out[:min(len(out), end)]
	}
	return out
}

// unflow joins the soft line breaks of format=flowed text (RFC 3676 section 4).
func unflow(text []byte, deleteSpace bool) []byte {
	out := make([]byte, 0, len(text))
	open := -1 // quote depth of the paragraph that is being joined
	for len(text) > 0 {
		line, rest := cutLine(text)
		content := bytes.TrimLeft(line, ">")
		depth := len(line) - len(content)
		content = bytes.TrimPrefix(content, []byte(" "))
		if open >= 0 && depth != open {
			out = append(out, '\n')
		}
		if depth > 0 && depth != open {
			out = append(out, line[:len(line)-len(content)]...)
		}
		out, open = append(out, content...), -1
		if bytes.HasSuffix(content, []byte(" ")) && string(content) != "-- " {
			if open = depth; deleteSpace {
				out = out[:len(out)-1]
			}
		} else if rest != nil {
			out = append(out, '\n')
		}
		text = rest
	}
	return out
}

package message

import (
	"testing"
	"unicode/utf8"
)

var headerTexts = map[string]string{
	"=?UTF-8?B?w6Q=?= =?iso-8859-1?q?=E4_=80?= b": "ää € b",
	"a=?utf-8?b?w6Q?=b":                           "aäb",
	"=?utf-8?q?=C3?=\t=?utf-8?q?=A4?=":            "ä",
	"=?utf-8*en?q?why? not?=":                     "why? not",
	"=?x-unknown?q?a=FF?=":                        "a\uFFFD",
	"=?utf-8?q?a=0D=0Ab?=":                        "a  b",
	"=?utf-8?q??=a":                               "a",
	"=?utf-7?q?+AOQ-+-+2D3eAA.?=":                 "ä+😀.",
	"=?iso-2022-jp?b?GyRCJUYlOSVIGyhC?=":          "テスト",
	"=?gb2312?b?xOO6ww==?=":                       "你好",
	"1 =? 2 =?utf-8?q?a =?utf-8?q?b?=":            "1 =? 2 =?utf-8?q?a b",
}

func TestDecodeText(t *testing.T) {
	for raw, want := range headerTexts {
		if got := decodeText(raw, ""); got != want {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	for raw := range headerTexts {
		f.Add(raw, "utf-7")
	}
	f.Add(`attachment; (a) filename*1="b"; filename*0*=utf-8''%C3%A4`, "utf-16")
	f.Fuzz(func(t *testing.T, raw, label string) {
		name := decodeText(parseField(raw).param("filename"), label)
		if s := decodeText(raw, label) + name + string(toUTF8([]byte(raw), label)); !utf8.ValidString(s) {
			t.Errorf("%q in %q: got %q", raw, label, s)
		}
	})
}

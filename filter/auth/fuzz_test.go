package auth

import (
	"errors"
	"net/netip"
	"strings"
	"testing"

	"phishmark/scoring"
)

func FuzzCheck(f *testing.F) {
	for _, name := range []string{"sha1.eml", "length.eml", "arc-two.eml"} {
		f.Add(received(listedIP)+vector(f, name), "a@sender.test")
	}
	f.Add(sign(f, note("sender.test"), "sender.test"), "")
	c, _ := setup(f)
	c.AuthservIDs, c.ARCForwarders = []string{"relay.test"}, []string{"list.test"}
	c.TrustedRelays = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	f.Fuzz(func(t *testing.T, raw, mailFrom string) {
		req := request("10.0.0.1", mailFrom, raw)
		got, err := c.Check(t.Context(), req)
		if errors.Is(err, ErrPanic) {
			t.Fatal(err)
		}
		if string(req.Raw) != raw {
			t.Error("the message was changed")
		}
		if (got.DMARC == scoring.Pass && !got.Aligned) || (got.DMARC == scoring.Fail && got.Aligned) {
			t.Errorf("contradiction: %+v", got)
		}
	})
}

func FuzzReceived(f *testing.F) {
	for value := range receivedForms {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if h, ok := parseReceived(value); !ok && h != (hop{}) {
			t.Errorf("refused, yet gave %+v", h)
		}
	})
}

// Text in a comment or a quoted string never becomes a result.
func FuzzReport(f *testing.F) {
	f.Add(`mx.test 1; dkim = pass (a (b)) header.d="x.test"; spf=none smtp.helo=`)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "(", `\(`, ")", `\)`)
	f.Fuzz(func(t *testing.T, text string) {
		parseReport(text).findings(author{}, mailbox{})
		text = escape.Replace(text[:min(len(text), 4096)])
		r := parseReport("mx.test; spf=fail (" + text + `) reason="` + text + `"`)
		if r.server != "mx.test" || len(r.methods) != 1 || r.methods[0].result != "fail" || len(r.methods[0].properties) != 1 {
			t.Errorf("got %+v", r)
		}
	})
}

func FuzzPolicy(f *testing.F) {
	f.Add("v=DMARC1; p=reject; sp=none; adkim=s")
	f.Fuzz(func(t *testing.T, record string) {
		if p, ok := parsePolicy(record, true); ok != isAction(p.action) {
			t.Errorf("got %+v, %v", p, ok)
		}
	})
}

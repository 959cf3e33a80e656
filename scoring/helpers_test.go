package scoring_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"phishmark/models"
	"phishmark/scoring"
	"phishmark/scoring/model"
)

var shipped = sync.OnceValues(func() (*model.Model, error) { return models.Load("") })

func newScorer(t testing.TB, site scoring.Site) *scoring.Scorer {
	t.Helper()
	m, err := shipped()
	if err != nil {
		t.Fatal(err)
	}
	if site.Domains == nil {
		site.Domains = []string{"corp.example"}
	}
	s, err := scoring.New(m, site)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// mail returns a message to robin@corp.example. header holds further fields. A
// body that starts with "<" is HTML.
func mail(from, header, body string) string {
	kind := "text/plain"
	if strings.HasPrefix(body, "<") {
		kind = "text/html"
	}
	if header != "" {
		header += "\n"
	}
	if !strings.Contains(header, "Subject:") {
		header += "Subject: A note\n"
	}
	if !strings.Contains(header, "Content-Type:") {
		header += "Content-Type: " + kind + "; charset=utf-8\n"
	}
	if !strings.Contains("\n"+header, "\nTo:") {
		header += "To: robin@corp.example\n"
	}
	return "From: " + from + "\n" + header + "\n" + body + "\n"
}

// withFile returns a message with one attachment.
func withFile(name, content string) string {
	return mail("ann@partner.example", "Content-Type: multipart/mixed; boundary=b",
		"--b\n\nHi Robin, here it is.\n--b\nContent-Type: application/octet-stream\nContent-Disposition: attachment; filename=\""+name+"\"\n\n"+content+"\n--b--")
}

func anchor(target, text string) string { return `<a href="` + target + `">` + text + `</a> ` }

func score(s *scoring.Scorer, raw string, auth scoring.Auth) scoring.Verdict {
	return s.Score(context.Background(), scoring.Input{Raw: []byte(raw)}, auth)
}

func reason(v scoring.Verdict, code scoring.Code) (scoring.Reason, bool) {
	for _, r := range v.Reasons {
		if r.Code == code {
			return r, true
		}
	}
	return scoring.Reason{}, false
}

func has(v scoring.Verdict, code scoring.Code) bool {
	_, ok := reason(v, code)
	return ok
}

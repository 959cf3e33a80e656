package corpus

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"phishmark/scoring"
)

// inFolder writes files into a new working directory.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func load(ctx context.Context, opts Options, paths ...string) ([]Example, error) {
	scorer, err := scoring.New(nil, scoring.Site{})
	if err != nil {
		return nil, err
	}
	return Load(ctx, scorer, paths, opts)
}

const note = "From: ann@one.example\nDate: Tue, 4 Mar 2025 10:00:00 +0100\nSubject: Lunch\n\nShall we meet at the usual place?\n"

func TestLoad(t *testing.T) {
	inFolder(t, map[string]string{
		"c/SOURCES.tsv":             "folder\tcount\tcategory\tkind\ntrain/Ham/shop\t1\tmarketing\treal\n",
		"c/train/Ham/shop/24/a.eml": note,
		"c/train/phish/trap/b.eml":  "Subject: Hallo\n\nBitte senden Sie uns die Daten.\nDate: Tue, 4 Mar 2025 10:00:00 +0100\n",
		"box":                       "From a@one.example Mon Jan  2 15:04:05 2006\n" + note,
		"rows.csv":                  "id,label,date,body,source\nr1,1,2023-01-02,Hello there,\n,legit,,Hello there,desk\n",
		"site.jsonl": "\uFEFF" + `{"id":7,"label":"phish","time":"2026-01-02T03:04:05Z","campaign":"ab","evidence":{"text":"Bonjour\nmerci","marks":["URGENCY"]}}` +
			"\r\n\r\n" + `{"id":8,"label":""}`,
	})
	calls := 0
	examples, err := load(t.Context(), Options{Progress: func() { calls++ }}, "c/train", "legit=box", "rows.csv", "site.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range examples {
		got = append(got, fmt.Sprintf("%s %s %t %s/%s %s %d", e.Path, e.Source, e.Phish, e.Category, e.Kind, e.Language, e.Time.Year()))
	}
	want := []string{
		"c/train/Ham/shop/24/a.eml shop false marketing/real en 2025",
		"c/train/phish/trap/b.eml trap true / de 1",
		"box#1 box false / en 2025",
		"rows.csv#r1 rows true / en 2023",
		"rows.csv#2 desk false / en 1",
		"site.jsonl#7 site true / fr 2026",
	}
	if !slices.Equal(got, want) || calls != len(want) {
		t.Fatalf("after %d calls of Progress, got:\n%s", calls, strings.Join(got, "\n"))
	}
	if e := examples[0].Evidence; e.Sender != "one.example" || !strings.HasPrefix(e.Text, "Lunch\n") {
		t.Errorf("evidence of a message: %+v", e)
	}
	if e := examples[5]; e.Campaign != "ab" || !slices.Equal(e.Evidence.Marks, []string{"URGENCY"}) {
		t.Errorf("exported example: %+v", e)
	}
}

func TestLoadErrors(t *testing.T) {
	inFolder(t, map[string]string{
		"m/spam/a.eml": note, "legit/a.eml": note, "empty/notes.txt": "nothing", "rows.csv": "body\nHello\n",
		"cut.jsonl": "\n{\"label\":", "bare.jsonl": `{"label":"legit"}`,
	})
	for path, want := range map[string]string{
		"m": "m/spam/a.eml has no label", "absent": "no such file", "empty": "empty holds no labelled mail",
		"rows.csv": "line 2 has no label", "cut.jsonl": "line 2 is not", "bare.jsonl": "line 1: it has no evidence",
	} {
		if _, err := load(t.Context(), Options{}, "legit", path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := load(ctx, Options{}, "legit"); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func TestPlace(t *testing.T) {
	for _, c := range []struct {
		root, path  string
		given, want label
		source      string
	}{
		{"/c", "/c/train/PHISH/trap/2024/1.eml", 0, phish, "trap"},
		{"/c/legit", "/c/legit/shop/1.eml", 0, legit, "shop"},
		{"/c/legit/shop", "/c/legit/shop/1.eml", 0, legit, "shop"},
		{"/c/legit/shop/1.eml", "/c/legit/shop/1.eml", 0, legit, "shop"},
		{"/c", "/c/ham/1.eml", 0, legit, "c"},
		{"/c", "/c/ham/cur/1", 0, legit, "c"},
		{"/c", "/c/ham/lists.mbox#3", 0, legit, "lists"},
		{"/c/legit.mbox", "/c/legit.mbox#1", 0, legit, "c"},
		{"/md", "/md/.Phishing/new/1", 0, phish, "md"},
		{"/phishing", "/phishing/legit/1.eml", 0, legit, "phishing"},
		{"/phishing/c", "/phishing/c/legit-01.eml", 0, legit, "c"},
		{"/phishing/c", "/phishing/c/legit_2024.mbox#1", 0, legit, "legit_2024"},
		{"/c/phish", "/c/phish/safe-account.eml", 0, phish, "c"},
		{"/phishing/a/b", "/phishing/a/b/1.eml", 0, unlabelled, "b"},
		{"/c", "/c/phishing-pot/1.eml", 0, unlabelled, "phishing-pot"},
		{"/c/phish", "/c/phish/1.eml", legit, legit, "phish"},
		{"/", "/1.eml", 0, unlabelled, ""},
	} {
		if got, source := place(c.root, c.path, c.given); got != c.want || source != c.source {
			t.Errorf("%s in %s: got %d from %q", c.path, c.root, got, source)
		}
	}
}

func TestLanguage(t *testing.T) {
	for text, want := range map[string]string{
		"Your parcel will arrive on Monday.":             "en",
		"Ihr Paket wird am Montag geliefert.":            "de",
		"Su paquete llegará el lunes por la mañana.":     "es",
		"Votre colis arrivera lundi dans la matinée.":    "fr",
		"Il tuo pacco arriverà lunedì.":                  "it",
		"Uw pakket wordt maandag bezorgd.":               "nl",
		"Sua encomenda chega na segunda com o carteiro.": "pt",
		"お荷物は月曜日に届きます。Example Post":                      "ja",
		"您的包裹将于周一送达。Example Post":                        "zh",
		"Ваша посылка прибудет в понедельник.":           "other",
		"Ditt paket kommer på måndag och är betalt.":     "other",
		"": "other",
	} {
		if got := Language(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

package scoring

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the reason codes in docs/headers.md")

func TestManualListsTheSignals(t *testing.T) {
	const path, heading = "../docs/headers.md", "\n## Reason codes\n"
	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, _, _ := strings.Cut(string(manual), heading)
	want := before + heading
	for i, s := range signals {
		if i == 0 || s.Group != signals[i-1].Group {
			want += fmt.Sprintf("\n### %s\n\n| Code | Means |\n|---|---|\n", s.Group)
		}
		want += fmt.Sprintf("| `%s` | %s. %s |\n", s.Code, s.Title, s.Meaning)
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(manual) != want {
		t.Error("the table of reason codes is out of date: run go test ./scoring -update")
	}
}

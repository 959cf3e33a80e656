package corpus

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// Dedupe returns the examples without those whose label and evidence repeat an
// earlier one's, and with Group set. Examples share a group if their texts are
// much alike, if they are of one campaign, or if their files are named as
// versions of one message.
func Dedupe(examples []Example) []Example {
	var kept []Example
	seen := map[[sha256.Size]byte]bool{}
	for _, e := range examples {
		text := strings.Join(strings.Fields(e.Evidence.Text), " ")
		key := sha256.Sum256(fmt.Appendf(nil, "%t %q %q %s", e.Phish, e.Evidence.Sender, e.Evidence.Marks, text))
		if text == "" || !seen[key] { // without text, nothing shows that two are the same
			kept = append(kept, e)
		}
		seen[key] = true
	}
	groups := newUnion(len(kept))
	joinSimilar(kept, groups)
	joinByKey(kept, groups, len(kept), func(e Example) string { return e.Campaign })
	joinByKey(kept, groups, maxVersions, versionKey)

	numbers := map[int]int{}
	for i := range kept {
		root := groups.find(i)
		if numbers[root] == 0 {
			numbers[root] = len(numbers) + 1
		}
		kept[i].Group = numbers[root]
	}
	return kept
}

// A few files named like "invoice12-1.eml" and "invoice12-2.eml" are versions
// of one message. More than maxVersions are a numbered batch.
const maxVersions = 8

var versionName = regexp.MustCompile(`^(\pL+\d+)[-_]\w+\.eml$`)

func versionKey(e Example) string {
	if m := versionName.FindStringSubmatch(filepath.Base(e.Path)); m != nil {
		return e.Source + "/" + m[1]
	}
	return ""
}

// joinByKey joins the examples that share a key, unless more than limit do.
func joinByKey(examples []Example, groups union, limit int, key func(Example) string) {
	members := map[string][]int{}
	for i, e := range examples {
		if k := key(e); k != "" {
			members[k] = append(members[k], i)
		}
	}
	for _, list := range members {
		if len(list) <= limit {
			for _, i := range list {
				groups.join(list[0], i)
			}
		}
	}
}

// union is a disjoint-set forest: each element's parent.
type union []int

func newUnion(n int) union {
	u := make(union, n)
	for i := range u {
		u[i] = i
	}
	return u
}

func (u union) find(i int) int {
	for u[i] != i {
		u[i] = u[u[i]]
		i = u[i]
	}
	return i
}

func (u union) join(a, b int) { u[u.find(b)] = u.find(a) }

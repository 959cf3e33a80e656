package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// source knows on which line of the file each setting stands.
type source struct {
	path  string
	lines map[string]int // by key, such as "dns.timeout" or "people[1].addresses[0]"

	misfits []error // values of the wrong kind
}

// newSource indexes text up to its first syntax error, which the decoder reports.
func newSource(path string, text []byte) source {
	s := source{path: path, lines: map[string]int{}}
	var p unstable.Parser
	p.Reset(text)
	table, entries := "", map[string]int{}
	for p.NextExpression() {
		switch n := p.Expression(); n.Kind {
		case unstable.Table:
			table = s.addKey(&p, "", n)
			s.addKind(table, n.Kind)
		case unstable.ArrayTable:
			name := s.addKey(&p, "", n)
			table = item(name, entries[name])
			s.lines[table] = s.lines[name]
			s.addKind(name, unstable.Array)
			s.addKind(table, unstable.Table)
			entries[name]++
		case unstable.KeyValue:
			s.addValue(&p, s.addKey(&p, table, n), n.Value())
		}
	}
	return s
}

// addKey notes the line of n's dotted key below parent, and returns the whole key.
func (s *source) addKey(p *unstable.Parser, parent string, n *unstable.Node) string {
	key := parent
	for part := n.Key(); part.Next(); {
		// The decoder ignores letter case in keys.
		key = strings.TrimPrefix(key+"."+strings.ToLower(string(part.Node().Data)), ".")
		s.lines[key] = p.Shape(part.Node().Raw).Start.Line
	}
	return key
}

func (s *source) addValue(p *unstable.Parser, key string, n *unstable.Node) {
	if n.Raw.Length > 0 {
		s.lines[key] = p.Shape(n.Raw).Start.Line
	}
	s.addKind(key, n.Kind)
	for i, child := 0, n.Children(); child.Next(); i++ {
		switch c := child.Node(); n.Kind {
		case unstable.Array:
			s.addValue(p, item(key, i), c)
		case unstable.InlineTable:
			s.addValue(p, s.addKey(p, key, c), c.Value())
		}
	}
}

func (s *source) addKind(key string, kind unstable.Kind) {
	if err := checkKind(key, kind); err != nil {
		s.misfits = append(s.misfits, s.errorAt(key, err))
	}
}

func item(key string, i int) string { return fmt.Sprintf("%s[%d]", key, i) }

var itemNumber = regexp.MustCompile(`\[\d+\]`)

// errorAt places err at key or, if the file leaves that out, at what encloses it.
func (s *source) errorAt(key string, err error) error {
	name := itemNumber.ReplaceAllString(key, "")
	for ; key != ""; key = key[:max(0, strings.LastIndexAny(key, ".["))] {
		if line, ok := s.lines[key]; ok {
			return fmt.Errorf("%s:%d: %s: %w", s.path, line, name, err)
		}
	}
	return fmt.Errorf("%s: %w", name, err)
}

// explain puts the file, line and key in front of a decoder's error.
func (s *source) explain(err error) error {
	at := func(e *toml.DecodeError, problem string) error {
		line, _ := e.Position()
		if key := e.Key(); len(key) > 0 {
			problem = strings.Join(key, ".") + ": " + problem
		}
		return fmt.Errorf("%s:%d: %s", s.path, line, problem)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var errs []error
		for i := range unknown.Errors {
			errs = append(errs, at(&unknown.Errors[i], "unknown key; 'phishmark config print' lists the keys and their tables"))
		}
		return errors.Join(errs...)
	}
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		return at(e, strings.TrimPrefix(e.Error(), "toml: "))
	}
	return fmt.Errorf("%s: %w", s.path, err)
}

package config

import (
	"encoding"
	"errors"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// checkKind reports a value of the wrong kind for its key. The decoder would
// name Go types, give no line for a number in place of a time, and let an empty
// table pass for anything.
func checkKind(key string, kind unstable.Kind) error {
	t := typeAt(key)
	if t == nil {
		return nil // the decoder reports unknown keys
	}
	var ok bool
	var want string
	switch {
	case t.Kind() == reflect.String || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		ok, want = kind == unstable.String, "text in quotes"
	case t.Kind() == reflect.Slice:
		ok, want = kind == unstable.Array, "a list in square brackets"
	case t.Kind() == reflect.Struct:
		ok, want = kind == unstable.InlineTable || kind == unstable.Table, "a table"
	case t.Kind() == reflect.Bool:
		ok, want = kind == unstable.Bool, "true or false"
	case t.Kind() == reflect.Float64:
		ok, want = kind == unstable.Float || kind == unstable.Integer, "a number"
	default:
		ok, want = kind == unstable.Integer, "a whole number"
	}
	if !ok {
		return errors.New("must be " + want)
	}
	return nil
}

// typeAt returns the type of the setting with a key, or nil if there is none.
func typeAt(key string) reflect.Type {
	t := reflect.TypeFor[Config]()
	for part := range strings.SplitSeq(itemNumber.ReplaceAllString(key, ".[]"), ".") {
		switch {
		case t == nil:
		case t.Kind() == reflect.Slice && part == "[]":
			t = t.Elem()
		case t.Kind() == reflect.Struct:
			t = fieldType(t, part)
		default:
			t = nil
		}
	}
	return t
}

func fieldType(table reflect.Type, key string) reflect.Type {
	for f := range table.Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("toml"), ","); name == key && name != "" {
			return f.Type
		}
	}
	return nil
}

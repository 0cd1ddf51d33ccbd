package extract

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// maxNesting is encoding/json's own limit.
const maxNesting = 10000

// value is a piece of valid JSON. An object is split into its fields once, when a
// path first reaches it. nil is a missing field.
//
// gjson only splits. Its own lookup takes the first of two equal keys, where
// JavaScript and Python take the last, so a decoy could hide the text that users see.
type value struct {
	raw string
	// fields or list is set by open, also for a string that holds JSON.
	fields map[string]*value
	list   string
	opened bool
}

func parseObject(content []byte) (*value, error) {
	raw := string(content)
	if !isJSON(raw) {
		return nil, syntaxFault(content)
	}
	root := &value{raw: strings.TrimSpace(raw)}
	if root.raw[0] != '{' {
		return nil, errors.New("the record is JSON, but not an object")
	}
	return root, nil
}

// isJSON prefers gjson's check, which is four times as fast, but has no limit on nesting.
func isJSON(s string) bool {
	if strings.Count(s, "{")+strings.Count(s, "[") > maxNesting {
		return json.Valid([]byte(s))
	}
	return gjson.Valid(s)
}

func syntaxFault(content []byte) error {
	syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(content, new(json.RawMessage)))
	if strings.Contains(syntax.Error(), "max depth") {
		return fmt.Errorf("the record's nesting is %w of %d levels", errOverLimit, maxNesting)
	}
	return fmt.Errorf("the record is not valid JSON (at byte %d of %d)", syntax.Offset, len(content))
}

// open gives the fields of an object, or of a string that holds one as JSON.
func (v *value) open() map[string]*value {
	if v == nil {
		return nil
	}
	if v.opened {
		return v.fields
	}
	v.opened = true
	content := v.raw
	if inner, ok := v.text(); ok && isJSON(inner) {
		content = strings.TrimSpace(inner)
	}
	switch content[0] {
	case '[':
		v.list = content
	case '{':
		v.fields = map[string]*value{}
		gjson.Parse(content).ForEachRaw(func(name, raw string) bool {
			v.fields[name] = &value{raw: raw}
			return true
		})
	}
	return v.fields
}

func (v *value) isList() bool { return v != nil && v.open() == nil && v.list != "" }

// items does not keep what it yields, so a huge list costs no memory.
func (v *value) items() iter.Seq[*value] {
	return func(yield func(*value) bool) {
		if v.isList() {
			gjson.Parse(v.list).ForEachRaw(func(_, raw string) bool { return yield(&value{raw: raw}) })
		}
	}
}

func (v *value) isSet() bool { return v != nil && v.raw != "null" }

// text gives a copy, so that a post does not keep its whole record in memory.
func (v *value) text() (s string, ok bool) {
	if v == nil || v.raw[0] != '"' {
		return "", false
	}
	if s = gjson.Parse(v.raw).Str; !utf8.ValidString(s) {
		return string([]rune(s)), true // one U+FFFD for each bad byte
	}
	return strings.Clone(s), true
}

// scalar gives a string's content, or a number or a boolean as it was written.
func (v *value) scalar() (string, bool) {
	if !v.isSet() || v.raw[0] == '{' || v.raw[0] == '[' {
		return "", false
	}
	if s, ok := v.text(); ok {
		return s, true
	}
	return strings.Clone(v.raw), true
}

// names lists the first fields, each cut short, for an error message.
func (v *value) names() string {
	names := slices.Sorted(maps.Keys(v.open()))
	return fmt.Sprintf("%+.40q", names[:min(len(names), 20)])
}

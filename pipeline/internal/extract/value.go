package extract

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxNesting is encoding/json's own limit.
const maxNesting = 10000

// value is a piece of JSON, parsed only as deep as paths reach. nil is a missing field.
//
// Fields are a map and not a struct because encoding/json ignores the case of
// struct fields, so that a "TEXT" could stand in for the text that users see.
type value struct {
	raw    json.RawMessage
	fields map[string]*value
	opened bool
}

func parseObject(content []byte) (*value, error) {
	root := &value{raw: content, opened: true}
	err := root.parseFields(content)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.Contains(syntax.Error(), "max depth") {
			return nil, fmt.Errorf("the record's nesting is %w of %d levels", errOverLimit, maxNesting)
		}
		return nil, fmt.Errorf("the record is not valid JSON (at byte %d of %d)", syntax.Offset, len(content))
	}
	if err != nil || root.fields == nil {
		return nil, errors.New("the record is JSON, but not an object")
	}
	return root, nil
}

func (v *value) parseFields(content []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(content, &fields); err != nil || fields == nil {
		return err
	}
	v.fields = make(map[string]*value, len(fields))
	for name, raw := range fields {
		v.fields[name] = &value{raw: raw}
	}
	return nil
}

// open gives the fields of an object, or of a string that holds one as JSON.
func (v *value) open() map[string]*value {
	if v == nil {
		return nil
	}
	if !v.opened {
		v.opened = true
		content := []byte(v.raw)
		if inner, ok := v.text(); ok {
			content = []byte(inner)
		}
		_ = v.parseFields(content) // anything else has no fields
	}
	return v.fields
}

// at follows a dotted path. A field whose own name has dots comes first.
func (v *value) at(dotted string) *value {
	fields := v.open()
	name, rest, nested := strings.Cut(dotted, ".")
	if fields[dotted] != nil || !nested || fields[name] == nil {
		return fields[dotted]
	}
	return fields[name].at(rest)
}

func (v *value) isSet() bool { return v != nil && string(v.raw) != "null" }

func (v *value) text() (s string, ok bool) {
	ok = v.isSet() && v.raw[0] == '"' && json.Unmarshal(v.raw, &s) == nil
	return s, ok
}

// scalar gives a string's content, or a number or a boolean as it was written.
func (v *value) scalar() (string, bool) {
	if !v.isSet() || v.raw[0] == '{' || v.raw[0] == '[' {
		return "", false
	}
	if s, ok := v.text(); ok {
		return s, true
	}
	return string(v.raw), true
}

// strings gives a string, or those of a list.
func (v *value) strings() (list []string) {
	if s, ok := v.text(); ok {
		return []string{s}
	}
	if !v.isSet() || json.Unmarshal(v.raw, &list) != nil {
		return nil
	}
	return list
}

// names lists the first fields, each cut short, for an error message.
func (v *value) names() string {
	names := slices.Sorted(maps.Keys(v.open()))
	return fmt.Sprintf("%+.40q", names[:min(len(names), 20)])
}

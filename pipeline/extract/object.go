package extract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// object is a map and not a struct because encoding/json ignores the case of
// struct fields, so that a "TEXT" could stand in for the text that users see.
type object map[string]json.RawMessage

func parseObject(value []byte) (object, error) {
	var fields object
	err := json.Unmarshal(value, &fields)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("the record is not valid JSON (at byte %d of %d)", syntax.Offset, len(value))
	}
	if err != nil || fields == nil {
		return nil, errors.New("the record is JSON, but not an object")
	}
	return fields, nil
}

func (o object) has(name string) bool { return o[name] != nil && string(o[name]) != "null" }

// names lists the first fields, each cut short, for an error message.
func (o object) names() string {
	names := slices.Sorted(maps.Keys(o))
	return fmt.Sprintf("%+.40q", names[:min(len(names), 20)])
}

// pick gives the values, digit for digit, at those of the dotted paths that exist.
func (o object) pick(paths []string) (picked map[string]json.RawMessage) {
	for _, path := range paths {
		if value := o.at(path); value != nil {
			if picked == nil {
				picked = map[string]json.RawMessage{}
			}
			picked[path] = bytes.ToValidUTF8(value, []byte("\ufffd"))
		}
	}
	return picked
}

func (o object) at(path string) json.RawMessage {
	name, rest, nested := strings.Cut(path, ".")
	var inner object
	if o[path] != nil || !nested || json.Unmarshal(o[name], &inner) != nil {
		return o[path]
	}
	return inner.at(rest)
}

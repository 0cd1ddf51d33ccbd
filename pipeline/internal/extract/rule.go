package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// rules hold if all the tests of any one of them pass.
type rules [][]test

// test is "path", "!path", "path=a|b" or "path!=a|b".
type test struct {
	path    path
	values  []string
	negated bool
}

func parseRules(specs []string) (parsed rules, err error) {
	for _, spec := range specs {
		var rule []test
		for _, part := range splitTrimmed(spec, "&") {
			t, err := parseTest(part)
			if err != nil {
				return nil, fmt.Errorf("rule %q: %w", spec, err)
			}
			rule = append(rule, t)
		}
		// A mistyped path is missing from every record.
		if !slices.ContainsFunc(rule, func(t test) bool { return !t.negated || t.values != nil }) {
			return nil, fmt.Errorf("rule %q must also test a field that is there", spec)
		}
		parsed = append(parsed, rule)
	}
	return parsed, nil
}

func parseTest(spec string) (t test, err error) {
	left, right, compares := strings.Cut(spec, "=")
	if compares {
		left, t.negated = strings.CutSuffix(left, "!")
		t.values = splitTrimmed(right, "|")
	} else {
		left, t.negated = strings.CutPrefix(left, "!")
	}
	if strings.ContainsAny(left, `!"'`) || strings.IndexAny(strings.TrimSpace(right), `="'`) == 0 {
		return t, errors.New("write a test as path, !path, path=value or path!=value, with no quotes")
	}
	t.path, err = parsePath(cmp.Or(left, " "))
	return t, err
}

func (r rules) hold(root *value) bool {
	return slices.ContainsFunc(r, func(rule []test) bool {
		return !slices.ContainsFunc(rule, func(t test) bool { return !t.passes(root) })
	})
}

// passes is false for any comparison with a missing field, so that a record of
// the wrong shape fails and is not skipped.
func (t test) passes(root *value) bool {
	found := t.path.in(root)
	if t.values == nil {
		return found.isSet() != t.negated
	}
	s, ok := found.scalar()
	return ok && slices.Contains(t.values, s) != t.negated
}

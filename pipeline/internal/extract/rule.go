package extract

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// rules hold if any one of them does.
type rules []rule

// rule holds if all its tests pass.
type rule []test

// test is "path", "!path", "path=a|b" or "path!=a|b".
type test struct {
	path              path
	compares, negated bool
	// values is a set, since a record can make both it and the list that it filters long.
	values map[string]bool
	// references are the values that a filter wrote as "$.path". They are read from the record.
	references path
}

func parseRules(specs []string) (parsed rules, err error) {
	for _, spec := range specs {
		r, err := parseRule(spec, false)
		if err != nil {
			return nil, fmt.Errorf("rule %q: %w", spec, err)
		}
		// A mistyped path is missing from every record.
		if !slices.ContainsFunc(r, func(t test) bool { return !t.negated || t.compares }) {
			return nil, fmt.Errorf("rule %q must also test a field that is there", spec)
		}
		parsed = append(parsed, r)
	}
	return parsed, nil
}

func parseRule(spec string, isFilter bool) (r rule, err error) {
	for _, part := range splitTrimmed(spec, '&') {
		t, err := parseTest(part, isFilter)
		if err != nil {
			return nil, err
		}
		r = append(r, t)
	}
	return r, nil
}

func parseTest(spec string, isFilter bool) (t test, err error) {
	left := split(spec, '=')[0]
	right, compares := strings.CutPrefix(spec[len(left):], "=")
	if t.compares = compares; compares {
		left, t.negated = strings.CutSuffix(left, "!")
	} else {
		left, t.negated = strings.CutPrefix(left, "!")
	}
	if len(split(left, '!')) > 1 || strings.ContainsAny(left, `"'`) || strings.IndexAny(strings.TrimSpace(right), `="'`) == 0 {
		return t, errors.New("write a test as path, !path, path=value or path!=value, with no quotes")
	}
	t.values = map[string]bool{}
	for _, wanted := range splitTrimmed(right, '|') {
		if dotted, refers := strings.CutPrefix(wanted, "$."); refers && isFilter {
			r, err := parseRoute(dotted)
			if err != nil {
				return t, err
			}
			t.references = append(t.references, r)
		} else {
			t.values[wanted] = true
		}
	}
	t.path, err = parsePath(cmp.Or(left, " "))
	return t, err
}

func (r rules) hold(root *value) bool {
	return slices.ContainsFunc(r, func(one rule) bool { return one.holds(root, root) })
}

func (r rule) holds(v, root *value) bool {
	return !slices.ContainsFunc(r, func(t test) bool { return !t.passes(v, root) })
}

// resolved reads a filter's references, once for a whole list.
func (r rule) resolved(root *value) rule {
	r = slices.Clone(r)
	for i, t := range r {
		r[i].values = maps.Clone(t.values)
		for _, referred := range t.references.scalars(root) {
			r[i].values[referred] = true
		}
	}
	return r
}

// passes is false for any comparison with a missing field, so that a record of
// the wrong shape fails and is not skipped.
func (t test) passes(v, root *value) bool {
	found := t.path.from(v, root)
	if !t.compares {
		return slices.ContainsFunc(found, (*value).isSet) != t.negated
	}
	compared := false
	for _, field := range found {
		s, ok := field.scalar()
		if ok && t.values[s] {
			return !t.negated
		}
		compared = compared || ok
	}
	return compared && t.negated
}

func (r rules) paths() (all path) {
	for _, t := range slices.Concat(r...) {
		all = append(all, t.path...)
	}
	return all
}

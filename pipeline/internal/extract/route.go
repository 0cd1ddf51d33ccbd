package extract

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// route is one dotted path, such as "poll.options.#.title".
type route []step

// step is a field's name in an object. In a list it is an index, "#", "#(rule)" or "#(rule)#", as in gjson.
type step struct {
	name string
	// rest is the route from here on, as it was written.
	rest string
	// index is -1 if name is not a number.
	index  int
	filter rule
	// every says that the step takes all the items that pass, and not only the first.
	every bool
}

func parseRoute(dotted string) (r route, err error) {
	rest := dotted
	for _, name := range split(dotted, '.') {
		s := step{name: name, rest: rest, index: -1, every: name == "#"}
		if index, err := strconv.ParseUint(name, 10, 31); err == nil {
			s.index = int(index)
		}
		if inner, filters := strings.CutPrefix(name, "#("); filters {
			inner, s.every = strings.CutSuffix(inner, "#")
			inner, closed := strings.CutSuffix(inner, ")")
			if !closed {
				return nil, fmt.Errorf("%q needs a ) to end its #(", dotted)
			}
			if s.filter, err = parseRule(inner, true); err != nil {
				return nil, fmt.Errorf("in %q: %w", dotted, err)
			}
		}
		r, rest = append(r, s), rest[min(len(name)+1, len(rest)):]
	}
	return r, nil
}

// split cuts s at each separator that is not inside a filter.
func split(s string, separator byte) (parts []string) {
	start, depth := 0, 0
	for i := range len(s) {
		switch {
		case strings.HasPrefix(s[i:], ".#("):
			if depth++; depth == 1 && separator == '.' {
				parts, start = append(parts, s[start:i]), i+1
			}
		case s[i] == ')' && depth > 0:
			depth--
		case s[i] == separator && depth == 0:
			parts, start = append(parts, s[start:i]), i+1
		}
	}
	return append(parts, s[start:])
}

func (r route) String() string { return r[0].rest }

// from gives the values that the route reaches from v. A field whose own name has dots comes first.
func (r route) from(v, root *value) []*value {
	switch {
	case v == nil:
		return nil
	case len(r) == 0:
		return []*value{v}
	case v.isList():
		return r.fromList(v, root)
	}
	if whole := v.open()[r[0].rest]; whole != nil {
		return []*value{whole}
	}
	return r[1:].from(v.open()[r[0].name], root)
}

func (r route) fromList(list, root *value) (found []*value) {
	s, seen := r[0], 0
	filter := s.filter.resolved(root)
	for item := range list.items() {
		if s.name == "#" || seen == s.index || filter != nil && filter.holds(item, root) {
			if found = append(found, r[1:].from(item, root)...); !s.every {
				return found
			}
		}
		seen++
	}
	if seen == 0 && s.every {
		return []*value{{raw: "null"}} // an empty list is there, and has nothing
	}
	return found
}

// copied gives the JSON that the route reaches, or "". What "#" gathers from a list is a list.
func (r route) copied(root *value) string {
	found := r.from(root, root)
	if len(found) == 0 {
		return ""
	}
	gathers := false
	for i, s := range r {
		gathers = gathers || s.every && slices.ContainsFunc(r[:i].from(root, root), (*value).isList)
	}
	if !gathers {
		return found[0].raw
	}
	var items []string
	for _, v := range found {
		if v.isSet() {
			items = append(items, v.raw)
		}
	}
	return "[" + strings.Join(items, ",") + "]"
}

package extract

import (
	"fmt"
	"slices"
	"strings"
)

// path is the routes of "a.b|c", to be tried in turn.
type path []route

func parsePath(spec string) (p path, err error) {
	if spec == "" {
		return nil, nil
	}
	for _, dotted := range splitTrimmed(spec, '|') {
		if dotted == "" {
			return nil, fmt.Errorf("%q has an empty path", spec)
		}
		r, err := parseRoute(dotted)
		if err != nil {
			return nil, err
		}
		p = append(p, r)
	}
	return p, nil
}

// withAliases follows each route into one of the objects with the same route into that object's aliases.
func (p path) withAliases(aliases map[string]string) (wider path, err error) {
	for _, r := range p {
		wider = append(wider, r)
		for object, others := range aliases {
			if field, inside := strings.CutPrefix(r.String(), object+"."); inside {
				more, err := parsePath(under(others, field))
				if err != nil {
					return nil, err
				}
				wider = append(wider, more...)
			}
		}
	}
	return wider, nil
}

func splitTrimmed(s string, separator byte) []string {
	parts := split(s, separator)
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}

// from gives the values of the first route that has any that are set or, failing that, a null.
func (p path) from(v, root *value) (null []*value) {
	for _, r := range p {
		found := r.from(v, root)
		if slices.ContainsFunc(found, (*value).isSet) {
			return slices.DeleteFunc(found, func(v *value) bool { return !v.isSet() })
		} else if found != nil {
			null = found[:1]
		}
	}
	return null
}

// in gives the first value that the path reaches in a record.
func (p path) in(root *value) *value {
	if found := p.from(root, root); found != nil {
		return found[0]
	}
	return nil
}

// scalars gives the strings and numbers that the path reaches, and those in a list that it ends at.
func (p path) scalars(root *value) (list []string) {
	add := func(v *value) {
		if s, ok := v.scalar(); ok {
			list = append(list, s)
		}
	}
	for _, found := range p.from(root, root) {
		if !found.isList() {
			add(found)
		}
		for item := range found.items() {
			add(item)
		}
	}
	return list
}

// names leaves out the routes with a filter, which are long and name no field, unless there are no others.
func (p path) names() (names []string) {
	filters := func(r route) bool { return slices.ContainsFunc(r, func(s step) bool { return s.filter != nil }) }
	if plain := slices.DeleteFunc(slices.Clone(p), filters); len(plain) > 0 {
		p = plain
	}
	for _, r := range p {
		names = append(names, r.String())
	}
	return names
}

func (p path) String() string { return `"` + strings.Join(p.names(), `" or "`) + `"` }

// missing names the fields that the record does have, down to where the path leaves it.
func (p path) missing(root *value) error {
	deepest, inner := "", ""
	for _, r := range p {
		for i := 1; i < len(r); i++ {
			above := strings.TrimSuffix(r.String(), "."+r[i].rest)
			if found := (path{r[:i]}).in(root); len(above) > len(deepest) && found.open() != nil {
				deepest, inner = above, fmt.Sprintf(", and those of %q are %s", above, found.names())
			}
		}
	}
	return fmt.Errorf("the record has no %s; its fields are %s%s", p, root.names(), inner)
}

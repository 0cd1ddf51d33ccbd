package extract

import (
	"fmt"
	"slices"
	"strings"
)

// path is the dotted paths of "a.b|c", to be tried in turn.
type path []string

func parsePath(spec string) (path, error) {
	if spec == "" {
		return nil, nil
	}
	p := path(splitTrimmed(spec, "|"))
	if slices.Contains(p, "") {
		return nil, fmt.Errorf("%q has an empty path", spec)
	}
	return p, nil
}

func splitTrimmed(s, separator string) []string {
	parts := strings.Split(s, separator)
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}

// in gives the first field that is set or, failing that, one that is null.
func (p path) in(root *value) (null *value) {
	for _, dotted := range p {
		if found := root.at(dotted); found.isSet() {
			return found
		} else if found != nil {
			null = found
		}
	}
	return null
}

func (p path) String() string { return `"` + strings.Join(p, `" or "`) + `"` }

// missing names the fields that the record does have, down to where the path leaves it.
func (p path) missing(root *value) error {
	deepest := ""
	for _, dotted := range p {
		for i, c := range dotted {
			if c == '.' && i > len(deepest) && root.at(dotted[:i]).open() != nil {
				deepest = dotted[:i]
			}
		}
	}
	fields := root.names()
	if deepest != "" {
		fields += fmt.Sprintf(", and those of %q are %s", deepest, root.at(deepest).names())
	}
	return fmt.Errorf("the record has no %s; its fields are %s", p, fields)
}

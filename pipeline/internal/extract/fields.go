package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var escapes = []string{"&amp;", "&", "&lt;", "<", "&gt;", ">"}

// Reddit's editor writes these entities into a post's Markdown, to keep empty lines. The API then escapes them again.
var redditSpacers = []string{"&amp;#x200B;", "\u200b", "&#x200B;", "\u200b", "&amp;nbsp;", "\u00a0", "&nbsp;", "\u00a0"}

var markups = map[string]func(string) string{
	"html":    htmlText,
	"escaped": strings.NewReplacer(escapes...).Replace,
	"reddit":  strings.NewReplacer(slices.Concat(redditSpacers, escapes)...).Replace,
}

// textField is "path", then perhaps " as " and one of markups, then perhaps " if present".
type textField struct {
	path     path
	convert  func(string) string
	optional bool
}

func parseTextField(spec string) (f textField, err error) {
	spec, f.optional = strings.CutSuffix(spec, " if present")
	spec, markup, _ := strings.Cut(spec, " as ")
	f.convert = markups[strings.ToLower(markup)]
	if markup != "" && f.convert == nil {
		return f, fmt.Errorf(`%q can be read "as html", "as escaped" or "as reddit", not as %q`, spec, markup)
	}
	f.path, err = parsePath(spec)
	return f, err
}

// read takes a missing or null field as empty. intact is false if bytes that
// were not UTF-8 had to be replaced.
func (f textField) read(found *value) (s string, intact bool, err error) {
	s, ok := found.text()
	switch {
	case !found.isSet():
		return "", true, nil
	case !ok:
		return "", true, fmt.Errorf("%s must be a string", f.path)
	case f.convert != nil:
		s = f.convert(s)
	}
	return s, utf8.ValidString(found.raw), nil
}

// idTemplate is a path, or text with paths in braces.
type idTemplate struct {
	// literals surround the paths, so there is one more of them.
	literals []string
	paths    []path
}

var placeholder = regexp.MustCompile(`\{([^{}]+)\}`)

func parseIDTemplate(spec string) (t idTemplate, err error) {
	if spec != "" && !strings.ContainsAny(spec, "{}") {
		spec = "{" + spec + "}"
	}
	t.literals = placeholder.Split(spec, -1)
	if strings.ContainsAny(strings.Join(t.literals, ""), "{}") {
		return t, fmt.Errorf("%q needs a path in each pair of braces", spec)
	}
	for _, match := range placeholder.FindAllStringSubmatch(spec, -1) {
		p, err := parsePath(match[1])
		if err != nil {
			return t, err
		}
		t.paths = append(t.paths, p)
	}
	return t, nil
}

// read gives "" and the path at fault when a part is missing, null, empty, or a whole JSON object in a string.
func (t idTemplate) read(root *value) (id string, absent path, err error) {
	id = t.literals[0]
	for i, p := range t.paths {
		found := p.in(root)
		part, ok := found.scalar()
		if found.isSet() && (!ok || found.raw[0] == 't' || found.raw[0] == 'f') {
			return "", nil, fmt.Errorf("%s must be a string or a number", p)
		}
		if part == "" || part[0] == '{' && found.open() != nil {
			return "", p, nil
		}
		id += part + t.literals[i+1]
	}
	if err := checkID(id); err != nil {
		return "", nil, err
	}
	return id, nil, nil
}

// firstChoice gives the first route that leads into none of the aliased objects, or "" if the id is more than one path.
func (t idTemplate) firstChoice(aliases map[string]string) string {
	if !slices.Equal(t.literals, []string{"", ""}) {
		return ""
	}
	var objects []string
	for object, others := range aliases {
		objects = append(append(objects, object), split(others, '|')...)
	}
	for _, r := range t.paths[0] {
		if !slices.ContainsFunc(objects, func(object string) bool { return strings.HasPrefix(r.String(), object+".") }) {
			return r.String()
		}
	}
	return ""
}

// require is read, for an id that must be there.
func (t idTemplate) require(root *value) (string, error) {
	id, absent, err := t.read(root)
	if absent != nil {
		return "", absent.missing(root)
	}
	return id, err
}

package text

import "strings"

// Signs that carry meaning, such as # @ % and $, are not among these.
const edgePunctuation = `.,;:!?…"'“”‘’()[]*-–—`

var brackets = [][2]string{{`"`, `"`}, {"“", "”"}, {"(", ")"}, {"[", "]"}}

// TrimPunctuation narrows a range of s to leave out the punctuation at its
// ends, but for a quote or bracket whose partner stays inside. A range of
// nothing but punctuation is returned as it is.
func TrimPunctuation(s string, r Range) Range {
	isEdge := func(c rune) bool { return isSpace(c) || strings.ContainsRune(edgePunctuation, c) }
	left := strings.TrimLeftFunc(s[r.Start:r.End], isEdge)
	core := strings.TrimRightFunc(left, isEdge)
	if core == "" {
		return r
	}
	start := r.End - len(left)
	end := start + len(core)
	trimmed := Range{start, end}
	for _, pair := range brackets {
		opens, closes := strings.Count(core, pair[0]), strings.Count(core, pair[1])
		oddQuote := pair[0] == pair[1] && opens%2 == 1
		if i := strings.Index(s[end:r.End], pair[1]); i >= 0 && (opens > closes || oddQuote) {
			trimmed.End = max(trimmed.End, end+i+len(pair[1]))
		}
		if i := strings.LastIndex(s[r.Start:start], pair[0]); i >= 0 && (closes > opens || oddQuote) {
			trimmed.Start = min(trimmed.Start, r.Start+i)
		}
	}
	return trimmed
}

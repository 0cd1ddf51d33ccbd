package text

import "strings"

// Excerpt gives a range of words as a text of its own, with line breaks around
// ownLine and nowhere else. It has no Original.
func (t *Text) Excerpt(words, ownLine Range) *Text {
	excerpt := &Text{Words: make([]Word, 0, words.Len())}
	var normal strings.Builder
	for i := words.Start; i < words.End; i++ {
		if i > words.Start && (i == ownLine.Start || i == ownLine.End) {
			normal.WriteString(lineBreak)
		} else if i > words.Start {
			normal.WriteByte(' ')
		}
		word := t.Words[i].Normal
		excerpt.Words = append(excerpt.Words, Word{Normal: Range{normal.Len(), normal.Len() + word.Len()}})
		normal.WriteString(t.Normal[word.Start:word.End])
	}
	excerpt.Normal = normal.String()
	return excerpt
}

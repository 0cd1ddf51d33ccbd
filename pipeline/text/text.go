// Package text turns a user's text into the words that models read, and keeps
// the way back: each word knows its place in the original.
package text

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Version names the normalising rules. A bundle records the version it was
// trained with, so any change to what Normalize returns needs a new one.
const Version = 1

// lineBreak stands for any run of line breaks, which WordPiece would drop.
const lineBreak = " ¶ "

// Range is a half-open interval of bytes, words or tokens.
type Range struct{ Start, End int }

// Len is the number of elements in the range.
func (r Range) Len() int { return r.End - r.Start }

// Overlap is the number of elements that both ranges hold.
func (r Range) Overlap(other Range) int {
	return max(0, min(r.End, other.End)-max(r.Start, other.Start))
}

// Word is a run of characters between white space.
type Word struct {
	Original Range // bytes of Text.Original
	Normal   Range // bytes of Text.Normal
	EndsLine bool
}

// Text is a text in both its forms.
type Text struct {
	Original string
	// Normal is valid UTF-8 with no NUL: the folded words, joined by one space
	// or one line-break mark.
	Normal string
	Words  []Word
}

// Normalize accepts any bytes. Words with nothing visible in them are left out.
func Normalize(original string) *Text {
	t := &Text{Original: original}
	var normal strings.Builder
	normal.Grow(len(original))
	latinText := mostlyLatin(original)
	t.Words = make([]Word, 0, min(1+strings.Count(original, " "), 1024))

	for rest := 0; ; {
		gap := strings.IndexFunc(original[rest:], func(r rune) bool { return !isSpace(r) })
		if gap < 0 {
			break
		}
		start := rest + gap
		if len(t.Words) > 0 && strings.ContainsAny(original[rest:start], "\n\r\v\f\u0085\u2028\u2029") {
			t.Words[len(t.Words)-1].EndsLine = true
		}
		rest = len(original)
		if length := strings.IndexFunc(original[start:], isSpace); length >= 0 {
			rest = start + length
		}
		folded := fold(original[start:rest], latinText)
		if folded == "" {
			continue
		}
		if n := len(t.Words); n > 0 && t.Words[n-1].EndsLine {
			normal.WriteString(lineBreak)
		} else if n > 0 {
			normal.WriteByte(' ')
		}
		t.Words = append(t.Words, Word{
			Original: Range{start, rest},
			Normal:   Range{normal.Len(), normal.Len() + len(folded)},
		})
		normal.WriteString(folded)
	}
	t.Normal = normal.String()
	return t
}

// The blank Braille pattern and the Hangul fillers are not white space to Unicode, but they look like it.
func isSpace(r rune) bool {
	if r > ' ' && r < utf8.RuneSelf {
		return false
	}
	return unicode.IsSpace(r) || r == '\u2800' || r == '\u3164' || r == '\uffa0'
}

// OriginalRange gives the bytes of Original that a non-empty range of words covers.
func (t *Text) OriginalRange(words Range) Range {
	return Range{t.Words[words.Start].Original.Start, t.Words[words.End-1].Original.End}
}

// NormalRange gives the bytes of Normal that a non-empty range of words covers.
func (t *Text) NormalRange(words Range) Range {
	return Range{t.Words[words.Start].Normal.Start, t.Words[words.End-1].Normal.End}
}

// WordsIn gives the words that a range of Original's bytes touches.
func (t *Text) WordsIn(bytes Range) Range {
	start := sort.Search(len(t.Words), func(i int) bool { return t.Words[i].Original.End > bytes.Start })
	end := sort.Search(len(t.Words), func(i int) bool { return t.Words[i].Original.Start >= bytes.End })
	return Range{start, max(start, end)}
}

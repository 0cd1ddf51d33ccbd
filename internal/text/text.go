// Package text turns a user's text into the words that models read, and keeps
// the way back: each word knows its place in the original.
package text

import (
	"sort"
	"strings"
	"unicode"
)

// Version names the normalising rules. A bundle records the version it was
// trained with, so any change to what Normalize returns needs a new one. Plain
// sentences must stay as they are, because older bundles get today's rules too.
const Version = 2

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

// Word is what a reader takes for one word, with the punctuation that touches it.
type Word struct {
	Original Range // bytes of Text.Original
	Normal   Range // bytes of Text.Normal
	EndsLine bool
	// AfterAddress says that a mention or a link was left out just before the word.
	AfterAddress bool
	// IsHashtag marks a hashtag in Latin letters. Its normal form is "#" and then its words.
	IsHashtag bool
}

// Text is a text in both its forms.
type Text struct {
	Original string
	// Normal is valid UTF-8 with no NUL: the folded words, joined by one space
	// or one line-break mark.
	Normal string
	Words  []Word

	hasAddress bool
}

// IsBlank reports whether a reader would see nothing. A text of only mentions
// and links has no words, but is not blank.
func (t *Text) IsBlank() bool { return len(t.Words) == 0 && !t.hasAddress }

// Normalize accepts any bytes. It leaves out addresses (mentions, e-mail
// addresses and links), emoji between words, and words with nothing visible.
func Normalize(original string) *Text { return normalize(original, false) }

// NormalizeInFull keeps addresses and emoji, for a text in which one may be the very phrase to judge.
func NormalizeInFull(original string) *Text { return normalize(original, true) }

func normalize(original string, keepAll bool) *Text {
	s := scanner{original: original, latinText: mostlyLatin(original), keepAll: keepAll}
	words := s.scan()
	if !keepAll {
		words = dropEmojiBetweenWords(words)
	}
	words = joinSpacedLetters(original, words)

	t := &Text{Original: original, Words: make([]Word, len(words)), hasAddress: s.hasAddress}
	var normal strings.Builder
	normal.Grow(len(original))
	for i, word := range words {
		if i > 0 && words[i-1].EndsLine {
			normal.WriteString(lineBreak)
		} else if i > 0 {
			normal.WriteByte(' ')
		}
		word.Normal = Range{normal.Len(), normal.Len() + len(word.form)}
		t.Words[i] = word.Word
		normal.WriteString(word.form)
	}
	t.Normal = normal.String()
	return t
}

// The blank Braille pattern and the Hangul fillers are not white space to Unicode, but they look like it.
func isSpace(r rune) bool {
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

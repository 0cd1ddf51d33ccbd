package language

import (
	"strings"
	"unicode"

	"github.com/suasion/suasion/internal/text/lexicon"
)

// prose is a piece of text without what belongs to no language: digits and signs.
type prose struct {
	// words are those in Latin letters, in lower case, and english marks the common English ones.
	words   []string
	english []bool
	// otherLetters counts the letters of other scripts.
	otherLetters int
}

func proseOf(normal string) (p prose) {
	for field := range strings.FieldsSeq(normal) {
		endsWord := func(r rune) bool { return r != '\'' && !unicode.Is(unicode.Latin, r) }
		for word := range strings.FieldsFuncSeq(strings.ToLower(field), endsWord) {
			if word = strings.Trim(word, "'"); word != "" {
				p.words, p.english = append(p.words, word), append(p.english, lexicon.IsCommon(word))
			}
		}
		for _, r := range field {
			if r > unicode.MaxASCII && unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) {
				p.otherLetters++
			}
		}
	}
	return p
}

// letters counts those of words[from:to], and those of the English ones among them.
func (p prose) letters(from, to int) (all, english int) {
	for i := from; i < to; i++ {
		all += len(p.words[i])
		if p.english[i] {
			english += len(p.words[i])
		}
	}
	return all, english
}

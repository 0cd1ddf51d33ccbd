package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/suasion/suasion/internal/text"
)

// clauseWords is the length from which a span is taken for a clause, whose subject keeps its article.
const clauseWords = 5

// trim drops stray function words from both ends.
func (f Finder) trim(words text.Range) text.Range {
	for words.Len() > 0 && f.endsAstray(words) {
		words.End--
	}
	for words.Len() > 0 && f.startsAstray(words) {
		words.Start++
	}
	return words
}

func (f Finder) startsAstray(words text.Range) bool {
	first := words.Start
	switch f.class(first) {
	case punctuation, conjunction:
		return true
	case article:
		isClause := words.Len() >= clauseWords || words.Len() > 2 && f.opensClause(first) && f.closesClause(words.End-1)
		return !isClause && !f.holds(words, auxiliary)
	case auxiliary, relative: // whole in "Be afraid", "is he even sane?" and "who they work for"
		isQuestion := words.Len() > 2 && (f.class(first+1) == subject || f.bare(first+1) == "you")
		return !isQuestion && !f.opensClause(first)
	case preposition: // whole in "In God we trust"
		return !f.opensClause(first)
	case demonstrative: // "that the mayor lied", but not "that idiot"
		return f.bare(first) == "that" && words.Len() > 1 && f.class(first+1)&(article|possessive|subject|pronoun) != 0
	}
	return false
}

func (f Finder) endsAstray(words text.Range) bool {
	last := words.End - 1
	switch f.class(last) {
	case punctuation, conjunction:
		return true
	case article, possessive, subordinator: // whole in "plan A." and "all his."
		return !strings.ContainsAny(f.lastRune(last), ".!?") || strings.HasSuffix(f.normal(last), "..")
	case auxiliary:
		return !f.closesClause(last) && !f.endsEllipticalClause(words)
	case preposition, relative, demonstrative, adverb, subject: // whole in "who they work for."
		return !f.closesClause(last)
	}
	return false
}

// endsEllipticalClause recognises the likes of "what it is" and "yes we can".
func (f Finder) endsEllipticalClause(words text.Range) bool {
	return words.Len() >= 3 && f.class(words.End-2)&(subject|pronoun) != 0 && ellipsisOpeners[f.bare(words.End-3)]
}

// completeClause gives the likes of "what it" their verb, where the detector stopped one word short.
func (f Finder) completeClause(words text.Range) text.Range {
	longer := text.Range{Start: words.Start, End: words.End + 1}
	if longer.End <= len(f.text.Words) && !f.closesClause(words.End-1) && !f.text.Words[words.End].AfterAddress &&
		f.class(words.End) == auxiliary && f.endsEllipticalClause(longer) {
		return longer
	}
	return words
}

// hasContent lets function words alone pass only when they are enough for a slogan, such as "We are with her".
func (f Finder) hasContent(words text.Range) bool { return words.Len() >= 3 || f.holds(words, content) }

func (f Finder) holds(words text.Range, wanted class) bool {
	for i := words.Start; i < words.End; i++ {
		if f.class(i) == wanted {
			return true
		}
	}
	return false
}

func (f Finder) opensClause(word int) bool {
	if f.sentenceOf(word).Start == word {
		return true
	}
	first, _ := utf8.DecodeRuneInString(f.normal(word))
	return !f.text.Words[word].AfterAddress && (unicode.IsPunct(first) || f.isPunctuated(word-1))
}

func (f Finder) closesClause(word int) bool {
	if f.isPunctuated(word) {
		return true
	}
	if word == len(f.text.Words)-1 { // the clause may end in a mention
		rest, _, _ := strings.Cut(f.text.Original[f.text.Words[word].Original.End:], "\n")
		return !strings.ContainsFunc(rest, unicode.IsLetter)
	}
	return !f.text.Words[word+1].AfterAddress && (f.text.Words[word].EndsLine || f.class(word+1) == punctuation)
}

func (f Finder) isPunctuated(word int) bool { return strings.ContainsAny(f.lastRune(word), marks) }

func (f Finder) lastRune(word int) string {
	normal := f.normal(word)
	_, size := utf8.DecodeLastRuneInString(normal)
	return normal[len(normal)-size:]
}

func (f Finder) normal(word int) string {
	bytes := f.text.Words[word].Normal
	return f.text.Normal[bytes.Start:bytes.End]
}

func (f Finder) bare(word int) string { return strings.ToLower(strings.Trim(f.normal(word), marks)) }

func (f Finder) class(word int) class {
	if c, ok := classes[f.bare(word)]; ok {
		return c
	}
	return content
}

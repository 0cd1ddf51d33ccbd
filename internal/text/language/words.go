package language

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/suasion/suasion/internal/text/lexicon"
)

// evidence is what one word says: above 0 for English, and below it for another language.
// The unit is roughly that of log odds.
type evidence struct {
	weight float64
	// inClause is the weight as part of an English clause within a foreign sentence.
	inClause float64
	// isName marks an unknown word with a capital, which may belong to any language.
	isName bool
	// isUnknown marks a word that only its spelling sets apart from English.
	isUnknown bool
}

const (
	// An English word that another language might borrow, or that has a title's capital, has this share of its weight.
	borrowedShare = 0.6
	// A foreign word with a capital has nameShare of its weight, and less as a known name or an abbreviation.
	nameShare, knownNameShare = 0.3, 0.1
)

// weighWords takes the letters of other scripts in a field for one word.
func weighWords(sentence string) iter.Seq[evidence] {
	return func(yield func(evidence) bool) {
		allCapitals, isFirst := !strings.ContainsFunc(sentence, unicode.IsLower), true
		add := func(e evidence) bool {
			isFirst = false
			return yield(e)
		}
		for _, field := range joinLoneLetters(strings.Fields(sentence)) {
			if weight := weighOtherScripts(field); weight < 0 && !add(evidence{weight: weight, inClause: weight}) {
				return
			}
			isCode := strings.ContainsAny(field, "0123456789_")
			for word := range strings.FieldsFuncSeq(field, func(r rune) bool { return r != '\'' && !unicode.Is(unicode.Latin, r) }) {
				if e := weighAsWritten(strings.Trim(word, "'"), isFirst, allCapitals); (!isCode || e.weight > 0) && !add(e) {
					return
				}
			}
		}
	}
}

// joinLoneLetters reads "g o t o" as "go to". The normaliser leaves spaced letters that hold no long word.
func joinLoneLetters(fields []string) []string {
	isWord := func(field string) bool { return len(field) > 1 || !unicode.IsLetter(rune(field[0])) }
	joined := make([]string, 0, len(fields))
	for len(fields) > 0 {
		end := slices.IndexFunc(fields, isWord)
		if end < 0 {
			end = len(fields)
		}
		if end >= 2 {
			joined = append(joined, slices.DeleteFunc(lexicon.Segment(strings.ToLower(strings.Join(fields[:end], ""))), isUnknown)...)
		} else {
			end, joined = 1, append(joined, fields[0])
		}
		fields = fields[end:]
	}
	return joined
}

func isUnknown(word string) bool { return !lexicon.IsWord(word) }

func weighOtherScripts(field string) (weight float64) {
	for _, r := range field {
		switch {
		case r <= unicode.MaxASCII || !unicode.IsLetter(r) || unicode.Is(unicode.Latin, r):
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul): // each is a syllable or a word
			weight -= 2
		default:
			weight--
		}
	}
	return weight
}

// weighAsWritten discounts the capitals that mark names, titles and abbreviations.
func weighAsWritten(word string, isFirst, allCapitals bool) evidence {
	lower := strings.ToLower(word)
	e := weigh(lower)
	share := 1.0
	switch {
	case word == lower, isHostile(lower):
	case e.weight >= 0 && (isFirst || word == strings.ToUpper(word)):
	case e.weight >= 0:
		share = borrowedShare
	case (isFirst || allCapitals) && foreignWords[lower], allCapitals && len(word) > 4:
	case lexicon.IsName(lower), word == strings.ToUpper(word):
		share = knownNameShare
	case isFirst:
		share, e.isName = 2*nameShare, isASCII(word)
	default:
		share, e.isName = nameShare, !foreignWords[lower]
	}
	e.weight *= share
	if e.inClause > 0 { // a name ends a clause's run like any other foreign word
		e.inClause *= share
	}
	return e
}

// weigh takes a word in Latin letters and lower case.
func weigh(word string) evidence {
	isEnglish := lexicon.IsCommon(word) || informalWords[word]
	switch {
	case isHostile(word):
		return evidence{weight: 4.4, inClause: 4.4}
	case isEnglish && (foreignWords[word] || len(word) == 1): // such as "is" and "a", which other languages have too
		return evidence{inClause: 1}
	case loanwords[word]:
		return evidence{}
	case grammar[word]:
		return evidence{weight: 2.5, inClause: 2.5}
	}
	weight := weighByLists(word, isEnglish)
	return evidence{weight: weight, inClause: min(weight, weight*borrowedShare), isUnknown: weight < 0 && isASCII(word) && !foreignWords[word]}
}

func weighByLists(word string, isEnglish bool) float64 {
	letters := float64(len(word))
	before, _, hasApostrophe := strings.Cut(word, "'")
	switch {
	case !isASCII(word):
		return -4
	case len(word) <= 1:
		return 0
	case foreignWords[word] && lexicon.IsFrequent(word):
		return -1
	case foreignWords[word]:
		return -min(3.5, letters)
	case isEnglish:
		return min(3, 1+letters/2)
	case lexicon.IsFrequent(word):
		return min(2.5, letters/2-1)
	case hasApostrophe && elisions[before]:
		return -3.5
	case hasApostrophe:
		return weigh(before).weight / 2
	case lexicon.InDictionary(word):
		return min(1.5, 1-oddity(word))
	case isCasualSpelling(word):
		return 0.5
	case len(word) <= 3:
		return -0.7
	}
	return -min(3, 0.7+oddity(word))
}

// isHostile sees through added accents, as the models do.
func isHostile(word string) bool {
	if !isASCII(word) {
		word = strings.Join(strings.FieldsFunc(norm.NFD.String(word), unicode.IsMark), "")
	}
	return hostileWords[word] || hostileWords[strings.TrimSuffix(word, "s")] || strings.HasSuffix(word, "ches") && hostileWords[word[:len(word)-2]]
}

// isCasualSpelling is true of "lookin" and "niiiice".
func isCasualSpelling(word string) bool {
	if len(word) > 4 && strings.HasSuffix(word, "in") && lexicon.IsCommon(word+"g") {
		return true
	}
	for i := 2; i < len(word); i++ {
		if word[i] == word[i-1] && word[i] == word[i-2] {
			before, after := word[:i-1], strings.TrimLeft(word[i:], word[i:i+1])
			return lexicon.IsCommon(before+after) || lexicon.IsCommon(word[:i]+after) || informalWords[before+after]
		}
	}
	return false
}

func isASCII(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
}

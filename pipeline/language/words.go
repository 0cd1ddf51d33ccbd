package language

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
)

var (
	//go:embed english.txt
	commonWordList string
	// From SCOWL, by scripts/make-dictionary.sh. Its notice is in third_party/scowl.
	//go:embed dictionary.txt
	dictionaryList string

	commonWords = newLexicon(commonWordList)
	// Most English posts never need the dictionary.
	dictionary = sync.OnceValue(func() lexicon { return newLexicon(commonWordList, dictionaryList) })
)

type lexicon map[string]bool

func newLexicon(lists ...string) lexicon {
	l := lexicon{}
	for _, list := range lists {
		for word := range strings.FieldsSeq(list) {
			l[word] = true
		}
	}
	return l
}

// has takes a word in lower case, and knows the regular endings.
func (l lexicon) has(word string) bool {
	if stem, ending, found := strings.Cut(word, "'"); found {
		return l[stem] && strings.Contains(" s t d m re ve ll ", " "+ending+" ")
	}
	if l[word] {
		return true
	}
	for _, ending := range []string{"s", "es", "ies", "ed", "ied", "ing", "ly", "ers", "er"} {
		stem, ends := strings.CutSuffix(word, ending)
		if !ends || len(stem) < 3 {
			continue
		}
		last := len(stem) - 1
		if l[stem] || ending[0] == 'i' && l[stem+"y"] ||
			len(ending) > 1 && (l[stem+"e"] || stem[last] == stem[last-1] && l[stem[:last]]) {
			return true
		}
	}
	return false
}

// prose is a piece of text without what belongs to no language: links, handles, digits and signs.
type prose struct {
	// words are those in Latin letters, in lower case, and english marks the common English ones.
	words   []string
	english []bool
	// otherLetters counts the letters of other scripts.
	otherLetters int
}

func proseOf(normal string) (p prose) {
	for field := range strings.FieldsSeq(normal) {
		if strings.HasPrefix(field, "@") || strings.HasPrefix(field, "http") || strings.HasPrefix(field, "www.") {
			continue
		}
		endsWord := func(r rune) bool { return r != '\'' && !unicode.Is(unicode.Latin, r) }
		for word := range strings.FieldsFuncSeq(strings.ToLower(field), endsWord) {
			if word = strings.Trim(word, "'"); word != "" {
				p.words, p.english = append(p.words, word), append(p.english, commonWords.has(word))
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

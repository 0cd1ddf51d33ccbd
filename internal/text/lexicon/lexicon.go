// Package lexicon knows which strings are English words. It takes them in lower case.
package lexicon

import (
	_ "embed"
	"iter"
	"maps"
	"strings"
	"sync"
)

var (
	//go:embed common.txt
	commonList string
	//go:embed slang.txt
	slangList string
	// These three are from SCOWL, by scripts/make-dictionary.sh. Its notice is in scripts/third_party/scowl.
	//go:embed frequent.txt
	frequentList string
	//go:embed names.txt
	nameList string
	//go:embed dictionary.txt
	dictionaryList string

	common = newSet(commonList)
	// Most posts never need the larger lists.
	frequent   = sync.OnceValue(func() set { return newSet(frequentList, slangList) })
	names      = sync.OnceValue(func() set { return newSet(nameList) })
	dictionary = sync.OnceValue(func() set { return newSet(commonList, dictionaryList) })
)

// IsCommon reports whether a word is among the thousand or so that mark a text as English.
func IsCommon(word string) bool { return common.has(word) }

// IsFrequent reports whether most readers know a word. Slang counts, and names do not.
func IsFrequent(word string) bool { return common.has(word) || frequent().has(word) }

// InDictionary reports whether a word is standard English, however rare.
func InDictionary(word string) bool { return dictionary().has(word) }

// IsWord reports whether a word is frequent or in the dictionary.
func IsWord(word string) bool { return IsFrequent(word) || InDictionary(word) }

// IsName reports whether a word is a well-known name of a person or a place.
func IsName(word string) bool { return names()[word] }

// Frequent gives the frequent words, without their regular endings and in no order.
func Frequent() iter.Seq[string] { return maps.Keys(frequent()) }

type set map[string]bool

func newSet(lists ...string) set {
	s := set{}
	for _, list := range lists {
		for word := range strings.FieldsSeq(list) {
			s[word] = true
		}
	}
	return s
}

// has knows the regular endings.
func (s set) has(word string) bool {
	if stem, ending, found := strings.Cut(word, "'"); found {
		return s[stem] && strings.Contains(" s t d m re ve ll ", " "+ending+" ")
	}
	if s[word] {
		return true
	}
	for _, ending := range []string{"s", "es", "ies", "ed", "ied", "ing", "ly", "ers", "er"} {
		stem, ends := strings.CutSuffix(word, ending)
		if !ends || len(stem) < 3 {
			continue
		}
		last := len(stem) - 1
		if s[stem] || ending[0] == 'i' && s[stem+"y"] ||
			len(ending) > 1 && (s[stem+"e"] || stem[last] == stem[last-1] && s[stem[:last]]) {
			return true
		}
	}
	return false
}

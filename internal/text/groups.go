package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Groups packs whole sentences into ranges of at most size words. A longer
// sentence is a group of its own. Size 0 gives the text as one group.
func (t *Text) Groups(size int) []Range {
	if len(t.Words) == 0 {
		return nil
	}
	if size == 0 {
		return []Range{{0, len(t.Words)}}
	}
	var groups []Range
	var open Range
	for i := range t.Words {
		if !t.endsSentence(i) {
			continue
		}
		if open.Len() > 0 && i+1-open.Start > size {
			groups = append(groups, open)
			open.Start = open.End
		}
		open.End = i + 1
	}
	return append(groups, open)
}

// Sentences gives the words of each sentence. A line break ends one too.
func (t *Text) Sentences() []Range { return t.Groups(1) }

// SentenceEndNear gives the nearest end of a sentence within reach words of end, or else end.
func (t *Text) SentenceEndNear(end, reach int) int {
	for distance := range reach + 1 {
		for _, near := range []int{end - distance, end + distance} {
			if near > 0 && near <= len(t.Words) && t.endsSentence(near-1) {
				return near
			}
		}
	}
	return end
}

func (t *Text) endsSentence(i int) bool {
	word := t.Words[i]
	if word.EndsLine || i == len(t.Words)-1 {
		return true
	}
	bare := strings.Trim(t.Normal[word.Normal.Start:word.Normal.End], `"'()[]*`)
	last, _ := utf8.DecodeLastRuneInString(bare)
	return unicode.Is(unicode.Sentence_Terminal, last) && !slices.Contains(abbreviations, strings.ToLower(bare))
}

// abbreviations are those that seldom end a sentence.
var abbreviations = strings.Fields("mr. mrs. ms. dr. prof. st. sen. rep. gov. gen. vs. e.g. i.e. u.s. approx. oz. lb. lbs. tsp. tbsp.")

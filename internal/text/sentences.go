package text

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sentences gives the words of each sentence. A line break ends one too.
func (t *Text) Sentences() []Range { return t.Groups(1) }

// SentencesAcrossPauses is Sentences as a reader sees them: an ellipsis before a word in lower case ends none.
func (t *Text) SentencesAcrossPauses() (sentences []Range) {
	for _, sentence := range t.Sentences() {
		if sentence.Start > 0 && t.isPause(sentence.Start-1) {
			sentences[len(sentences)-1].End = sentence.End
		} else {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

func (t *Text) isPause(i int) bool {
	word, next := t.Words[i], t.Words[i+1]
	return !word.EndsLine && strings.HasSuffix(t.Normal[word.Normal.Start:word.Normal.End], "..") &&
		unicode.IsLower(firstRune(t.Normal[next.Normal.Start:next.Normal.End]))
}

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
	if isASCIILetter(rune(t.Normal[word.Normal.End-1])) {
		return false
	}
	bare := strings.Trim(t.Normal[word.Normal.Start:word.Normal.End], `"'()[]*`)
	last, _ := utf8.DecodeLastRuneInString(bare)
	return unicode.Is(unicode.Sentence_Terminal, last) && !slices.Contains(abbreviations, strings.ToLower(bare))
}

// abbreviations are those that seldom end a sentence.
var abbreviations = strings.Fields("mr. mrs. ms. dr. prof. st. sen. rep. gov. gen. vs. e.g. i.e. u.s. approx. oz. lb. lbs. tsp. tbsp.")

// innerEnd finds the end of a sentence that touches another script or an emoji, with no space to end the word.
var innerEnd = regexp.MustCompile(`[。।؟]|[^\x00-\x7f\p{Latin}][.!?]|[.!?][^\x00-\x7f\p{Latin}]`)

// SplitAtInnerEnds cuts the normalised text of one of Sentences at the ends that lie inside its words.
func SplitAtInnerEnds(sentence string) []string {
	if !strings.ContainsFunc(sentence, func(r rune) bool { return r > unicode.MaxASCII }) {
		return []string{sentence} // which spares most posts the search
	}
	return innerEnd.Split(sentence, -1)
}

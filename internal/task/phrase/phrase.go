// Package phrase moves the edges of a detected span to where a reader would put them.
package phrase

import (
	"slices"
	"sort"

	"github.com/suasion/suasion/internal/text"
)

// nearlyWhole is the share of each sentence that a span must cover to hold several.
const nearlyWhole = 0.7

// Finder finds phrases in one text.
type Finder struct {
	text      *text.Text
	sentences []text.Range
}

// NewFinder prepares for a text.
func NewFinder(t *text.Text) Finder { return Finder{t, t.SentencesAcrossPauses()} }

// In gives the readable parts of a non-empty range of words, which may be none.
// The sentence of the word anchor wins a tie.
func (f Finder) In(words text.Range, anchor int) (phrases []text.Range) {
	for _, part := range f.betweenAddresses(f.alignToSentences(f.completeClause(words), anchor)) {
		if part = f.trim(part); f.hasContent(part) {
			phrases = append(phrases, part)
		}
	}
	return phrases
}

// Longest gives the longest readable part of some whole sentences. If there is
// none, it gives the longest part with no mention or link.
func (f Finder) Longest(sentences text.Range) text.Range {
	parts := f.In(sentences, sentences.Start)
	if len(parts) == 0 {
		parts = f.betweenAddresses(sentences)
	}
	return slices.MaxFunc(parts, func(a, b text.Range) int { return a.Len() - b.Len() })
}

// alignToSentences keeps the longest of a range's ragged start, its nearly whole sentences and its ragged end.
func (f Finder) alignToSentences(words text.Range, anchor int) text.Range {
	first, last := f.sentenceOf(words.Start), f.sentenceOf(words.End-1)
	if first == last {
		return words
	}
	isRagged := func(sentence text.Range) bool {
		return float64(sentence.Overlap(words)) < nearlyWhole*float64(sentence.Len())
	}
	whole := text.Range{Start: first.Start, End: last.End}
	var choices []text.Range
	if isRagged(first) {
		whole.Start, choices = first.End, append(choices, text.Range{Start: words.Start, End: first.End})
	}
	if isRagged(last) {
		whole.End, choices = last.Start, append(choices, text.Range{Start: last.Start, End: words.End})
	}
	weight := func(r text.Range) int {
		return 2*r.Overlap(words) + r.Overlap(text.Range{Start: anchor, End: anchor + 1})
	}
	return slices.MaxFunc(append(choices, whole), func(a, b text.Range) int { return weight(a) - weight(b) })
}

func (f Finder) sentenceOf(word int) text.Range {
	return f.sentences[sort.Search(len(f.sentences), func(i int) bool { return f.sentences[i].End > word })]
}

// betweenAddresses cuts a range wherever a mention or a link was left out.
func (f Finder) betweenAddresses(words text.Range) (parts []text.Range) {
	for i := words.Start + 1; i < words.End; i++ {
		if f.text.Words[i].AfterAddress {
			parts, words.Start = append(parts, text.Range{Start: words.Start, End: i}), i
		}
	}
	return append(parts, words)
}

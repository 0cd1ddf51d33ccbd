// Package edit finds the short phrases that an edit put into sentences.
package edit

import (
	"sort"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/suasion/suasion/internal/text"
)

// A longer insertion is new content, not a clarification.
const (
	MaxWords = 6
	MaxBytes = 56
)

// Insertion is a phrase and its sentence, as ranges of the new text's words.
type Insertion struct{ Words, Sentence text.Range }

// Insertions lists the phrases in order. Replaced words and whole new sentences
// are none, and changes of letter case, punctuation and "a" to "an" are ignored.
func Insertions(previous, current *text.Text) []Insertion {
	before, after := newVersion(previous), newVersion(current)
	// Sentences first, so that a large change does not hide a small one elsewhere.
	var changes []lcs.Diff
	for _, d := range diff(before.sentenceKeys, after.sentenceKeys, lcs.Diff{End: len(before.sentenceKeys), ReplEnd: len(after.sentenceKeys)}) {
		inWords := lcs.Diff{Start: before.starts[d.Start], End: before.starts[d.End], ReplStart: after.starts[d.ReplStart], ReplEnd: after.starts[d.ReplEnd]}
		changes = append(changes, diff(before.words, after.words, inWords)...)
	}

	var found []Insertion
	for i, d := range changes {
		if d.Start != d.End || d.ReplStart == d.ReplEnd || !isAnchored(changes, i) {
			continue
		}
		words := text.Range{Start: d.ReplStart, End: d.ReplEnd}
		s := sort.SearchInts(after.starts, words.Start+1) - 1
		sentence := text.Range{Start: after.starts[s], End: after.starts[s+1]}
		earliest := sentence.Start
		if i > 0 {
			earliest = max(earliest, changes[i-1].ReplEnd+1)
		}
		// "the [handle and the] brush" is the same edit as "[the handle and] the brush".
		for words.Start > earliest && after.words[words.Start-1] == after.words[words.End-1] {
			words = text.Range{Start: words.Start - 1, End: words.End - 1}
		}
		phrase := text.Range{Start: after.places[words.Start], End: after.places[words.End-1] + 1}
		if words.End <= sentence.End && words != sentence && words.Len() <= MaxWords && current.NormalRange(phrase).Len() <= MaxBytes {
			found = append(found, Insertion{phrase, after.sentences[s]})
		}
	}
	return found
}

// isAnchored is false between two lone matching words with others replaced
// beyond them, which any rewrite has by chance.
func isAnchored(changes []lcs.Diff, i int) bool {
	if i == 0 || i == len(changes)-1 {
		return true
	}
	before, d, after := changes[i-1], changes[i], changes[i+1]
	return d.Start-before.End > 1 || after.Start-d.End > 1 || before.Start == before.End && after.Start == after.End
}

// version is a text as the diff sees it: only the words with a letter or a digit.
type version struct {
	words, sentenceKeys []string
	// starts has the first of words in each sentence, and then their number.
	starts []int
	// places and sentences index the words of the whole text.
	places    []int
	sentences []text.Range
}

func newVersion(t *text.Text) version {
	v := version{starts: []int{0}, sentences: t.Sentences()}
	isSign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, sentence := range v.sentences {
		first := len(v.words)
		for place := sentence.Start; place < sentence.End; place++ {
			bytes := t.Words[place].Normal
			word := strings.ToLower(strings.TrimFunc(t.Normal[bytes.Start:bytes.End], isSign))
			if word == "an" {
				word = "a"
			}
			if word != "" {
				v.words, v.places = append(v.words, word), append(v.places, place)
			}
		}
		v.sentenceKeys = append(v.sentenceKeys, strings.Join(v.words[first:], " "))
		v.starts = append(v.starts, len(v.words))
	}
	return v
}

// diff compares the parts of a and b that within names. The library stops after
// 100 differences and calls the rest one change, so that rest is compared again.
func diff(a, b []string, within lcs.Diff) (changes []lcs.Diff) {
	for _, d := range lcs.DiffLines(a[within.Start:within.End], b[within.ReplStart:within.ReplEnd]) {
		d = lcs.Diff{Start: within.Start + d.Start, End: within.Start + d.End, ReplStart: within.ReplStart + d.ReplStart, ReplEnd: within.ReplStart + d.ReplEnd}
		if d == within || d.Start == d.End || d.ReplStart == d.ReplEnd {
			changes = append(changes, d)
		} else {
			changes = append(changes, diff(a, b, d)...)
		}
	}
	return changes
}

package lexicon

import "slices"

const longestWord = 24

// Segment divides letters that were written with no spaces into the likeliest
// words. A stretch that holds no word stays in one piece.
func Segment(letters string) []string {
	type choice struct{ cost, start int }
	best := make([]choice, len(letters)+1)
	for end := 1; end <= len(letters); end++ {
		first := max(0, end-longestWord)
		for start := first; start < end; start++ {
			if total := best[start].cost + cost(letters[start:end]); start == first || total < best[end].cost {
				best[end] = choice{total, start}
			}
		}
	}
	var words []string
	for end := len(letters); end > 0; end = best[end].start {
		words = append(words, letters[best[end].start:end])
	}
	slices.Reverse(words)
	return words
}

// cost stands in for a word's negative log probability. Very short words cost
// more than their frequency implies, because they occur inside most names.
func cost(word string) int {
	switch {
	case word == "a" || word == "i" || len(word) == 2 && common[word]:
		return 13
	case len(word) <= 2:
		return 45
	case common[word]:
		return 10
	case frequent()[word] && len(word) > 3:
		return 16
	case IsFrequent(word), names()[word]:
		return 19
	case InDictionary(word):
		return 28
	}
	return 30 + 4*len(word)
}

package text

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/suasion/suasion/internal/text/lexicon"
)

// longestDisguise is a long word with a sign between each two letters.
const longestDisguise = 64

var (
	standIns = pairs("0345789@$!", "oeastbgasi")
	// A 1 stands for either of two letters.
	readingsOfOne = []string{"i", "l"}

	dotted = regexp.MustCompile(`^[[:alnum:]@$](?:(?:[-._*/+~|]|·|•)[[:alnum:]@$]){2,}$`)
	// A quantity or a model, such as 100s, $5m or F18s, can spell a word by chance.
	quantity = regexp.MustCompile(`^[A-Z]\d+s$|(?i)^\$?\d+(?:s|st|nd|rd|th|[ap]m|[a-z]|[kmgt][bgm]|bn|mil|ml|mph|hrs?|mins?|secs?|lbs?|oz|ft|in|yo|yrs?|pts?)$`)
)

// respell reads "c0rrupt" and "l.i.a.r" as words, and leaves what would not become one.
func respell(word string) string {
	isEdge := func(r rune) bool { return !isAlphanumeric(r) && r != '@' && r != '$' }
	rest := strings.TrimLeftFunc(word, isEdge)
	core := strings.TrimSuffix(strings.TrimRightFunc(rest, isEdge), "'s")
	if len(core) < 3 || len(core) > longestDisguise || isPlain(core) {
		return word
	}
	before, after := word[:len(word)-len(rest)], rest[len(core):]
	if dotted.MatchString(core) {
		letters := strings.Map(func(r rune) rune {
			if isEdge(r) {
				return -1
			}
			return r
		}, core)
		if plain, ok := readAsWord(letters); ok && !isAbbreviation(letters) {
			return before + plain + after
		}
		return word
	}
	parts := strings.Split(core, "-")
	for i, part := range parts {
		if plain, ok := readAsWord(part); ok {
			parts[i] = plain
		}
	}
	return before + strings.Join(parts, "-") + after
}

// isAbbreviation is true of U.S.A. and of any other three capitals.
func isAbbreviation(letters string) bool {
	return len(letters) <= 3 && letters == strings.ToUpper(letters)
}

// readAsWord puts letters for the digits and signs that stand in for them, if the result is a word.
func readAsWord(s string) (string, bool) {
	lower := strings.ToLower(s)
	if isPlain(s) {
		return s, lexicon.IsWord(lower)
	}
	hasLetter := strings.ContainsFunc(s, isASCIILetter) || s == "@$$"
	if len(s) < 3 || !hasLetter || isNumbered(lower) || quantity.MatchString(s) {
		return s, false
	}
	letters := strings.Map(func(r rune) rune { return lookUp(standIns, r) }, s)
	for _, isKnown := range []func(string) bool{lexicon.IsFrequent, lexicon.InDictionary} {
		for _, spelling := range readOnes(letters) {
			if !isKnown(strings.ToLower(spelling)) {
				continue
			}
			if s == strings.ToUpper(s) {
				spelling = strings.ToUpper(spelling)
			}
			return spelling, true
		}
	}
	return s, false
}

// isNumbered is true of "top5" and "a35", and not of "a55" or "fak3".
func isNumbered(word string) bool {
	stem := strings.TrimRightFunc(word, unicode.IsDigit)
	return stem != word && !strings.HasSuffix(word, "55") && (len(stem) == 1 || lexicon.IsCommon(stem))
}

// readOnes gives every way to read the first four 1s of s.
func readOnes(s string) []string {
	spellings := []string{s}
	for range min(strings.Count(s, "1"), 4) {
		var next []string
		for _, spelling := range spellings {
			for _, letter := range readingsOfOne {
				next = append(next, strings.Replace(spelling, "1", letter, 1))
			}
		}
		spellings = next
	}
	return spellings
}

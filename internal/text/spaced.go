package text

import (
	"slices"
	"strings"
	"unicode"

	"github.com/suasion/suasion/internal/text/lexicon"
)

// joinSpacedLetters reads "a l i a r" as "a liar". A wider gap or a sign ends a run of letters.
func joinSpacedLetters(original string, words []scannedWord) []scannedWord {
	joined := words[:0]
	for i := 0; i < len(words); {
		end := i + 1
		for end < len(words) && continuesRun(original, words[end-1], words[end]) {
			end++
		}
		if run := words[i:end]; len(run) < 3 && len(joined) == i {
			joined = words[:end] // nothing has moved yet
		} else if len(run) < 3 {
			joined = append(joined, run...)
		} else {
			joined = append(joined, joinRun(run)...)
		}
		i = end
	}
	return joined
}

func continuesRun(original string, previous, next scannedWord) bool {
	return isLoneLetter(strings.TrimLeftFunc(previous.form, unicode.IsPunct)) &&
		isLoneLetter(strings.TrimRightFunc(next.form, unicode.IsPunct)) &&
		!previous.EndsLine && !next.AfterAddress && !strings.Contains(original[previous.Original.End:next.Original.Start], "  ")
}

func isLoneLetter(s string) bool { return len(s) == 1 && isAlphanumeric(rune(s[0])) }

// joinRun leaves the run as it is unless most of it is words, and one of those is too long for chance.
func joinRun(run []scannedWord) []scannedWord {
	var spelled []byte
	for _, word := range run {
		spelled = append(spelled, strings.TrimFunc(word.form, unicode.IsPunct)...)
	}
	letters := string(spelled)
	plain, isWord := readAsWord(letters)
	parts := []string{plain}
	if !isWord {
		if parts = segment(letters); !areMostlyWords(parts) {
			return run
		}
	} else if isAbbreviation(letters) && !lexicon.IsFrequent(strings.ToLower(plain)) {
		return run
	}

	var joined []scannedWord
	for _, part := range parts {
		first, last := run[0], run[len(part)-1]
		word := first
		word.Original.End, word.EndsLine = last.Original.End, last.EndsLine
		word.form = first.form[:strings.IndexFunc(first.form, isAlphanumeric)] + part + last.form[strings.IndexFunc(last.form, isAlphanumeric)+1:]
		joined, run = append(joined, word), run[len(part):]
	}
	return joined
}

func areMostlyWords(parts []string) bool {
	balance := 0
	for _, part := range parts {
		if lexicon.IsWord(strings.ToLower(part)) {
			balance += len(part)
		} else {
			balance -= len(part)
		}
	}
	return balance > 0 && slices.ContainsFunc(parts, func(part string) bool { return len(part) >= 4 && lexicon.IsWord(strings.ToLower(part)) })
}

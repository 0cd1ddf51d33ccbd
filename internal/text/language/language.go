// Package language finds the posts that an English model should not judge.
//
// A skipped post escapes moderation, so doubt counts for English. whatlanggo
// alone is too often wrong on short text, so a list of common words stands
// beside it, which also spares most English posts its cost, and a dictionary
// finds the English that has no common word.
package language

import (
	"slices"
	"strings"
	"unicode"

	"github.com/abadojack/whatlanggo"

	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/internal/text/lexicon"
)

const (
	// A sentence is English with this many letters in common words, if they are a good share of it.
	leastEnglishLetters = 5
	// Common words in a row find English that has no full stop to set it apart.
	runWords, runLetters = 4, 12

	// A sentence is English too with this many letters in the dictionary, if they are two thirds of it.
	leastDictionaryLetters = 12

	// From ampleWords on, any lead of another language decides. Shorter posts need clearLead.
	ampleWords = 8
	clearLead  = 0.6
)

// IsForeign reports whether a text has no English sentence and is in another
// language. The tags, such as "de" or "en-US", count only where it is too short to tell.
func IsForeign(t *text.Text, tags []string) bool {
	var sentences []prose
	var whole prose
	for _, words := range t.Sentences() {
		for _, part := range text.SplitAtInnerEnds(withoutHashtags(t, words)) {
			sentence := proseOf(part)
			if sentence.hasEnglishWords() {
				return false
			}
			sentences = append(sentences, sentence)
			whole.words, whole.english = append(whole.words, sentence.words...), append(whole.english, sentence.english...)
			whole.otherLetters += sentence.otherLetters
		}
	}
	return !slices.ContainsFunc(sentences, prose.isInDictionary) &&
		whole.isForeign(claimsForeign(tags)) && !slices.ContainsFunc(sentences, prose.isSpelledAsEnglish)
}

// withoutHashtags leaves them out because posts in every language have English ones.
func withoutHashtags(t *text.Text, words text.Range) string {
	var kept strings.Builder
	for _, word := range t.Words[words.Start:words.End] {
		if !word.IsHashtag {
			kept.WriteString(t.Normal[word.Normal.Start:word.Normal.End])
			kept.WriteByte(' ')
		}
	}
	return kept.String()
}

func (p prose) isInDictionary() bool {
	all, known := p.otherLetters, 0
	for _, word := range p.words {
		if all += len(word); lexicon.InDictionary(word) {
			known += len(word)
		}
	}
	return len(p.words) >= 2 && known >= leastDictionaryLetters && 3*known >= 2*all
}

func (p prose) hasEnglishWords() bool {
	all, english := p.letters(0, len(p.words))
	telling := 0 // every language has words such as "a" and "no"
	for i, word := range p.words {
		if p.english[i] && len(word) >= 3 {
			telling++
		}
	}
	if english >= leastEnglishLetters && p.otherLetters < all && (5*english >= 2*all || 4*telling > len(p.words)) {
		return true
	}
	for end := runWords; end <= len(p.words); end++ {
		if all, english := p.letters(end-runWords, end); english == all && english >= runLetters {
			return true
		}
	}
	return false
}

func (p prose) isSpelledAsEnglish() bool {
	latin, _ := p.letters(0, len(p.words))
	if len(p.words) < 3 || p.otherLetters >= latin {
		return false
	}
	found := whatlanggo.Detect(strings.Join(p.words, " "))
	// A tie has no confidence, and a winner that differs from run to run.
	return found.Lang == whatlanggo.Eng && found.Confidence > 0
}

func (p prose) isForeign(taggedForeign bool) bool {
	all, english := p.letters(0, len(p.words))
	if p.otherLetters > all || len(p.words) < 2 {
		return p.otherLetters > all
	}
	joined := strings.Join(p.words, " ")
	lead := leadOverEnglish(joined) - 2*float64(english)/float64(all)
	accented := strings.ContainsFunc(joined, func(r rune) bool { return r > unicode.MaxASCII })
	switch {
	case len(p.words) >= ampleWords:
		return lead > 0
	case len(p.words) == ampleWords-1, accented && len(p.words) >= 3, taggedForeign:
		return lead > clearLead
	}
	return false
}

// leadOverEnglish is the confidence, from 0 to 1, that the likeliest language beats English.
func leadOverEnglish(latin string) float64 {
	likeliest := whatlanggo.Detect(latin).Lang
	if likeliest == whatlanggo.Eng || likeliest < 0 {
		return 0
	}
	candidates := map[whatlanggo.Lang]bool{whatlanggo.Eng: true, likeliest: true}
	return whatlanggo.DetectWithOptions(latin, whatlanggo.Options{Whitelist: candidates}).Confidence
}

// claimsForeign knows the tags for "undetermined" and "no language", and the private ones such as X's "qme".
func claimsForeign(tags []string) (foreign bool) {
	for _, tag := range tags {
		code, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(tag), "_", "-"), "-")
		switch {
		case code == "en", code == "eng", code == "english":
			return false
		case code != "" && code != "und" && code != "zxx" && code != "mul" && (len(code) != 3 || code[0] != 'q'):
			foreign = true
		}
	}
	return foreign
}

package text

import (
	"regexp"
	"strings"

	"github.com/suasion/suasion/internal/text/lexicon"
)

// longestHashtag bounds the search for words. No platform's hashtags are longer.
const longestHashtag = 140

var (
	hashtag = regexp.MustCompile(`^([^\pL\pN#]*)#(\w*[A-Za-z]\w*)([^\pL\pN].*)?$`)
	// hashtagPart matches the capitals before a capitalised word together with that word, as RE2 cannot look ahead.
	hashtagPart = regexp.MustCompile(`([A-Z]*)([A-Z][a-z]+)|[A-Z]+|[a-z]+|\d+`)
)

// splitHashtag gives "# Vote Them Out" for "#VoteThemOut". The sign stays, as it can make a phrase a slogan.
func splitHashtag(word string) (string, bool) {
	if !strings.Contains(word, "#") || len(word) > longestHashtag {
		return "", false
	}
	match := hashtag.FindStringSubmatch(word)
	if match == nil {
		return "", false
	}
	words := []string{match[1] + "#"}
	parts := hashtagPart.FindAllStringSubmatch(respell(match[2]), -1)
	for _, part := range parts {
		switch capitals, capitalised := part[1], part[2]; {
		case capitalised == "", len(parts) == 1 && capitals == "":
			words = append(words, segment(part[0])...)
		case capitalised[1:] == "s" && capitals != "": // the plural of an abbreviation
			words = append(words, part[0])
		default: // the author has marked where the words start
			words = append(append(words, segment(capitals)...), capitalised)
		}
	}
	return strings.Join(words, " ") + match[3], true
}

// segment divides ASCII letters into words, and keeps their case.
func segment(letters string) []string {
	words := lexicon.Segment(strings.ToLower(letters))
	for i, word := range words {
		words[i], letters = letters[:len(word)], letters[len(word):]
	}
	return words
}

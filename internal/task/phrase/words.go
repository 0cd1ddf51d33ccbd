package phrase

import "strings"

// marks are the punctuation that can stand around a word. A star is not one, as it can stand for a letter.
const marks = `.,;:!?"'()[]-–—`

// class is a word's part of speech, as far as the edges of a span depend on it.
type class int

const (
	content class = 1 << iota
	punctuation
	article
	possessive
	conjunction
	subordinator
	relative
	demonstrative
	preposition
	auxiliary
	adverb
	subject
	pronoun
)

// Particles (up, out, off, over, down) count as content, since they complete a verb: "Wake up".
var classes = byWord(map[class]string{
	article:       "a an the",
	possessive:    "my your his its our their",
	conjunction:   "and or but nor & because than",
	subordinator:  "if unless although whether whose",
	relative:      "which who whom",
	demonstrative: "that this these those",
	preposition:   "of to in on at by for with from into onto upon about",
	auxiliary:     "am is are was were be been has have had do does did will would shall should can could might must",
	adverb:        "as when while so",
	subject:       "i he she we they i'm he's she's it's we're you're they're that's",
	pronoun:       "you it me him her them",
})

var ellipsisOpeners = map[string]bool{"what": true, "who": true, "how": true, "where": true, "as": true, "than": true, "yes": true}

func byWord(lists map[class]string) map[string]class {
	words := map[string]class{"": punctuation}
	for c, list := range lists {
		for word := range strings.FieldsSeq(list) {
			words[word] = c
		}
	}
	return words
}

package language

import (
	_ "embed"
	"strings"
)

var (
	//go:embed foreign.txt
	foreignList string
	//go:embed informal.txt
	informalList string
	//go:embed hostile.txt
	hostileList string

	foreignWords, informalWords, hostileWords = setOf(foreignList), setOf(informalList), setOf(hostileList)

	// grammar holds a clause together. Other languages borrow English nouns, and seldom these.
	grammar = setOf(`about all and any are aren't be been being but can can't could did didn't does doesn't don't dont every
		from get go going got had him his how isn't it it's just like never not nothing off only our out she should some
		such than that that's the their them there these this those up us were what when who why with won't would`)
	// loanwords keep their accents in English, so those say nothing about the language.
	loanwords = setOf("açaí brûlée café cliché crème entrée fiancé fiancée jalapeño jalapeños naïve piñata pokémon résumé rosé soufflé touché")
	// elisions come before the apostrophe in French, Italian and Catalan.
	elisions = setOf("c d j l m n s t qu un all dell nell sull aujourd jusqu")
)

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for line := range strings.Lines(list) {
		words, _, _ := strings.Cut(line, "#")
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
	}
	return set
}

package phrase_test

import (
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/task/phrase"
	"github.com/suasion/suasion/internal/text"
)

// phrases reads the span between ‹ and ›, which its first word proposes.
func phrases(marked string) string {
	before, rest, _ := strings.Cut(marked, "‹")
	span, after, _ := strings.Cut(rest, "›")
	t := text.Normalize(before + span + after)
	words := t.WordsIn(text.Range{Start: len(before), End: len(before) + len(span)})
	var found []string
	for _, part := range phrase.NewFinder(t).In(words, words.Start) {
		bytes := t.OriginalRange(part)
		found = append(found, t.Original[bytes.Start:bytes.End])
	}
	return strings.Join(found, "|")
}

func wantPhrases(t *testing.T, cases map[string]string) {
	t.Helper()
	for marked, want := range cases {
		if got := phrases(marked); got != want {
			t.Errorf("%q gave %q, want %q", marked, got, want)
		}
	}
}

func TestWholePhrasesStayAsTheyAre(t *testing.T) {
	for _, marked := range []string{
		"‹Wake up› and vote", "They ruin ‹our country› daily", "But ‹what about her emails?›", "‹Lock her up› now",
		"‹It is what it is› mate", "Sadly ‹the mayor pockets the road money.›", "‹The mayor steals.›", "‹In God we trust›",
		"So ‹is he even sane?›", "Ask ‹who they really work for.›", "‹We are with her›", "Sack ‹that idiot›",
		"‹He lies. He steals. Sad!›", "‹THEY LIE\nTHEY STEAL›\nVOTE", "All ‹hot... air›", "Vote ‹#WakeUp›",
	} {
		_, rest, _ := strings.Cut(marked, "‹")
		if want, _, _ := strings.Cut(rest, "›"); phrases(marked) != want {
			t.Errorf("%q gave %q", marked, phrases(marked))
		}
	}
}

func TestAClauseThatLacksOnlyItsVerbGetsIt(t *testing.T) {
	wantPhrases(t, map[string]string{
		"‹It is what it› is.":      "It is what it is.",
		"‹Yes we› can, they chant": "Yes we can,",
		"‹Look who did it›":        "Look who did it",
		"‹They hate you› is all":   "They hate you",
	})
}

func TestRaggedSpansAreCutBack(t *testing.T) {
	wantPhrases(t, map[string]string{
		"He is ‹a corrupt clown and› a thief":                "corrupt clown",
		"They ‹are destroying our› country":                  "destroying",
		"I think ‹that the mayor is a crook who› lies":       "the mayor is a crook",
		"These ‹traitors are› here":                          "traitors",
		"Tired ‹of - the› lies":                              "",
		"Clowns are ‹destroying our country. Wake› up!":      "destroying our country.",
		"Sad clowns all are ‹destroying our country. Go!›":   "destroying our country.",
		"I saw it ‹today. These corrupt clowns› must go":     "These corrupt clowns",
		"They are all ‹liars. Traitors› run this town":       "liars.",
		"‹He lies. He steals our money. And› then he smiles": "He lies. He steals our money.",
		"‹He lies. He steals all our› money.":                "He lies. He steals all our money.",
		"You ‹filthy liar @bob and rotten thief›":            "filthy liar|rotten thief",
		"‹Shame on https://example.com you›":                 "Shame",
		"‹Utter shame on› @bob":                              "Utter shame",
	})
}

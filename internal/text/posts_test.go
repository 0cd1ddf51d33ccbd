package text_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/text"
)

func checkNormal(t *testing.T, cases map[string]string) {
	t.Helper()
	for in, want := range cases {
		if got := text.Normalize(in).Normal; got != want {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}

func TestAddressesAreNotWords(t *testing.T) {
	checkNormal(t, map[string]string{
		"@river.bsky.social Good morning":            "Good morning",
		"@river@mastodon.social @a_1: hello":         "hello",
		"RT @river: hello":                           "RT hello",
		".@river hello (@brook) again":               "hello again",
		"ask u/river or /u/brook in r/news":          "ask or in",
		"I like @river's cat":                        "I like cat",
		"Thanks @river! See you":                     "Thanks! See you",
		"liar,@river":                                "liar,",
		"write to a.b+c@example.org. Today":          "write to. Today",
		"see https://example.com/a?b=c#d now":        "see now",
		"see HTTP://EXAMPLE.COM and www.example.de":  "see and",
		"see example.com/news/world/2... now":        "see now",
		"see example.com, bit.ly/3x or example.de":   "see or",
		"look…https://t.co/abc":                      "look...",
		"cut short https:…":                          "cut short",
		"a [good read](https://example.com/a) today": "a [good read]( today",
		"one\n@river\ntwo":                           "one ¶ two",
	})
}

func TestHashtagsAreSplitIntoTheirWords(t *testing.T) {
	checkNormal(t, map[string]string{
		"#VoteThemOut!":        "# Vote Them Out!",
		"#votethemout":         "# vote them out",
		"#LOCKTHEMUP":          "# LOCK THEM UP",
		"#Draintheswamp":       "# Drain the swamp",
		"#NHSCrisis2020":       "# NHS Crisis 2020",
		"(#black_cat)":         "(# black cat)",
		"done#one#two":         "done # one # two",
		"#liberalsaremorons":   "# liberals are morons",
		"#therapist #zxqvw":    "# therapist # zxqvw",
		"#tr41t0r":             "# traitor",
		"#1 in C# and #привет": "#1 in C# and #привет",
	})
}

func TestDisguisesAreSeenThrough(t *testing.T) {
	checkNormal(t, map[string]string{
		"c0rrupt tr41t0r!":                  "corrupt traitor!",
		"1D10T l1ar 1iar $cum b@stard":      "IDIOT liar liar scum bastard",
		"id!ot @sshole tw0-f4c3d 5tup1d":    "idiot asshole two-faced stupid",
		"l053r5 f00l5 5cum":                 "losers fools scum",
		"t.r.a.i.t.o.r. l-i-a-r I.D.I.O.T.": "traitor. liar IDIOT.",
		"you are a t r a i t o r, sir":      "you are a traitor, sir",
		"s t u p i d  l i a r":              "stupid liar",
		"s t u p i d l i a r s":             "stupid liars",
		"an 1 d 1 0 t":                      "an idiot",
		"Wake👏up👏🏽you 👏 fools 🤡":            "Wake up you fools 🤡",
		"ᴠɪʟᴇ ғᴏᴏʟs":                        "vile fools",
		"it is over.Wake up...now":          "it is over. Wake up... now",
	})
}

func TestWhatOnlyLooksLikeADisguiseIsLeftAlone(t *testing.T) {
	for _, s := range []string{
		"5k U.S.A. B2B", "100s of 1st 10am 5am 80s 1080p $5m $100", "mp3 PS5 top5 day1 COVID19 A35 H1N1 R2D2", "e.g. a.m. Ph.D node.js 1.2.3",
		"the 90's AR-15's F18s", "a b c d e", "x y z", "1 2 3 4", "I a m", "and/or w/o 24/7", "meet @ noon", "they are liars.so what", "it's 3.5 or 4-5-1",
	} {
		checkNormal(t, map[string]string{s: s})
	}
}

func TestWordsKeepTheirPlacesAmongAddressesAndDisguises(t *testing.T) {
	got := text.Normalize("é👏a l i a r,@river #NoMore")
	var places []string
	for _, word := range got.Words {
		places = append(places, got.Original[word.Original.Start:word.Original.End])
	}
	if diff := cmp.Diff([]string{"é", "a", "l i a r,", "#NoMore"}, places); diff != "" {
		t.Fatal(diff)
	}
	if got.Words[2].AfterAddress || !got.Words[3].AfterAddress {
		t.Errorf("the mention is not marked before the last word: %+v", got.Words)
	}
}

func TestALinkAloneHasNoWordsButIsNotBlank(t *testing.T) {
	if link := text.Normalize("@river https://example.com"); len(link.Words) > 0 || link.IsBlank() {
		t.Errorf("got %+v", link)
	}
	if !text.Normalize(" \u200b").IsBlank() {
		t.Error("an invisible text is not blank")
	}
	whole := "see example.com 👍 now"
	if got := text.NormalizeInFull(whole).Normal; got != whole {
		t.Errorf("got %q", got)
	}
}

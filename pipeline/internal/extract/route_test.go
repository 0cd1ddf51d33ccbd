package extract_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/suasion/suasion/pipeline/internal/extract"
)

const withLists = `{"id": 1, "pick": 12345678901234567891, "none": [], "tags": ["a", null, "b"], "packed": "[\"inside\"]",
	"parts": [{"n": 12345678901234567890, "kind": "quote", "body": "One"}, {"n": 12345678901234567891, "kind": "own", "body": "decoy", "body": "Two"},
		{"kind": "own", "body": "Three", "notes": [{"x": "Deep"}]}],
	"odd": {"#": "Hash", "0": "Zero", "a*": "Star", "ab": "Not a pattern", "@this": "At", "size (cm)": "Brackets", "a.b": "Dots", "\u0065sc": "Escaped"}}`

func TestPathsReachIntoLists(t *testing.T) {
	for path, want := range map[string]string{
		"parts.1.body":                     `"Two"`,
		"parts.#.body":                     `"One\n\nTwo\n\nThree" rebuilt`,
		"parts.#.notes.#.x":                `"Deep"`,
		"tags.#":                           `"a\n\nb" rebuilt`,
		"packed.0":                         `"inside"`,
		"none.#.body":                      `""`,
		"none.#|parts.9.body|parts.0.body": `"One"`,
		"parts.#(kind=own|other).body":     `"Two"`,
		"parts.#(kind!=quote)#.body":       `"Two\n\nThree" rebuilt`,
		"parts.#(kind=own & !n).body":      `"Three"`,
		"parts.#(n=$.pick).body":           `"Two"`,
		"parts.#(notes.#(x=Deep)).body":    `"Three"`,
		"parts.#(n=$.absent).body|odd.0":   `"Zero"`,
		"odd.#":                            `"Hash"`,
		"odd.a*":                           `"Star"`,
		"odd.@this":                        `"At"`,
		"odd.size (cm)":                    `"Brackets"`,
		"odd.a.b":                          `"Dots"`,
		"odd.esc":                          `"Escaped"`,
	} {
		if got := summary(read(t, roomy(own(extract.Shape{Text: []string{path}})), fromKafka(withLists))); got != "new 1 "+want {
			t.Errorf("%s: %s", path, got)
		}
	}
	if _, err := read(t, roomy(own(extract.Shape{Text: []string{"parts.#.tpyo"}})), fromKafka(withLists)); err == nil {
		t.Error("a mistyped field of a list's items passes as no text")
	}
}

func TestRulesReachIntoLists(t *testing.T) {
	for rule, holds := range map[string]bool{
		"tags.#=b": true, "tags.#=c": false, "tags.#!=b": false, "tags.#!=c": true, "none.#!=c": false,
		"parts.#(kind!=own & n)": true, "id & !parts.#(kind=other)": true, "parts.#(kind=quote).body=Two": false, "id=$.id": false,
	} {
		post, err := read(t, roomy(own(extract.Shape{Text: []string{"odd.0"}, SkipWhen: []string{rule}})), fromKafka(withLists))
		if err != nil || (post.Kind == extract.NotAPost) != holds {
			t.Errorf("%s: %s", rule, summary(post, err))
		}
	}
}

func TestWhatIsCopiedFromEachItemIsAList(t *testing.T) {
	options := roomy(own(extract.Shape{Text: []string{"odd.0"}}))
	options.CopyFields = []string{"parts.#.n", "parts.#.notes.#.x", "none.#", "tags.0", "odd.#"}
	const want = `map[none.#:[] odd.#:"Hash" parts.#.n:[12345678901234567890,12345678901234567891] parts.#.notes.#.x:["Deep"] tags.0:"a"]`
	if post, err := read(t, options, fromKafka(withLists)); err != nil || fmt.Sprintf("%s", post.Fields) != want {
		t.Errorf("got %s (%v)", post.Fields, err)
	}
}

func TestAccountEventsOfTheUsersOwn(t *testing.T) {
	expect(t, own(extract.Shape{
		Author: "{site}/{user}", AccountRemovedWhen: []string{"type=banned"}, AccountHiddenWhen: []string{"type=away"}, AccountRestoredWhen: []string{"type=back"},
	}), map[string]string{
		`{"type": "banned", "site": "s", "user": 7}`: "removed suasion-author:s/7",
		`{"type": "away", "site": "s", "user": 7}`:   "hidden suasion-author:s/7",
		`{"type": "back", "site": "s", "user": 7}`:   "restored suasion-author:s/7",
		`{"type": "banned", "site": "s"}`:            `failed: the record has no "user"; its fields are ["site" "type"]`,
		`{"id": "suasion-author:s/7", "text": "Hi"}`: `failed: the id starts with "suasion-author:", which is reserved for account events`,
	})
}

func TestWrongListAndAccountSettingsAreNamed(t *testing.T) {
	for want, shape := range map[string]extract.Shape{
		`input_text: "a.#(b=c.d" needs a )`: {Text: []string{"a.#(b=c.d"}},
		`with no quotes`:                    {Text: []string{`a.#(b=="c").d`}},
		`input_author: it is needed`:        {AccountRemovedWhen: []string{"type=banned"}},
	} {
		if _, err := extract.NewExtractor(roomy(own(shape))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Offsets are exact only if a string is decoded as readers' own parsers decode it.
func FuzzTextIsWhatEncodingJSONReads(f *testing.F) {
	for _, text := range []string{`"\ud83d\ude00 \ud83d x \ude00\ud83d\u0041"`, "\"\xf0\x9f\\n\xff\"", `"a\\", "x": [{"text": "}"}, -1e3, true], "te\u0078t" : "\/\""`} {
		f.Add(`{"text": ` + text + "}\n")
	}
	f.Fuzz(func(t *testing.T, value string) {
		var fields map[string]any
		if json.Unmarshal([]byte(value), &fields) != nil {
			return
		}
		post, err := read(t, roomy(extract.Shape{Text: []string{"text"}}), fromKafka(value))
		if want, ok := fields["text"].(string); ok && (err != nil || post.Text != want) {
			t.Errorf("got %q (%v), want %q", post.Text, err, want)
		}
	})
}

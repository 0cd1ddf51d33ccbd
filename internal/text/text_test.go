package text_test

import (
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/suasion/suasion/internal/proptest"
	"github.com/suasion/suasion/internal/text"
)

// Trained bundles depend on these rules.
func TestNormalize(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"spaces":                    {"  wake \t\u00a0 up\u2800right\u3164now ", "wake up right now"},
		"line breaks of any kind":   {"\na\nb\r\n\r\nc \u2028 d\n", "a ¶ b ¶ c ¶ d"},
		"invisible characters":      {"\ufefftrai\u200bt\u00ado\u202er\u3164", "traitor"},
		"an invisible word":         {"a\n\u200b b", "a ¶ b"},
		"NUL and invalid UTF-8":     {"trai\x00tor \xffx", "traitor x"},
		"full width":                {"ｔｒａｉｔｏｒ", "traitor"},
		"mathematical letters":      {"𝐭𝐫𝐚𝐢𝐭𝐨𝐫 𝓁𝒾𝒶𝓇", "traitor liar"},
		"enclosed letters":          {"ⓛⓘⓔ 🅻🅸🅴 🅛🅘🅔", "lie LIE LIE"},
		"small capitals":            {"ᴛʀᴀɪᴛᴏʀ", "traitor"},
		"strike-through":            {"l\u0336i\u0336e\u0336", "lie"},
		"Cyrillic inside a word":    {"tr\u0430it\u043er", "traitor"},
		"a whole look-alike word":   {"they \u0441\u043e\u0440\u0435", "they cope"},
		"looser look-alikes":        {"тгaiт\u0585r l\u0269ar", "traitor liar"},
		"emoji stuck to a word":     {"🔥traitor🤡🤡! 100💯", "🔥 traitor 🤡🤡! 100 💯"},
		"another script stuck on":   {"tr\u0430itorツ", "traitor ツ"},
		"Russian is left alone":     {"это сор", "это сор"},
		"a Russian word in English": {"he said привет", "he said привет"},
		"accents are kept":          {"cafe\u0301", "café"},
		"Devanagari marks are kept": {"नमस्ते", "नमस्ते"},
		"curly quotes":              {"“don’t”", `"don't"`},
		"nothing":                   {" \u200b\n", ""},
	} {
		if got := text.Normalize(c.in).Normal; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

var awkwardText = rapid.Custom(func(t *rapid.T) string {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		" ", " ", "\r\n", "word", "end.", "👩‍👩‍👧", "e\u0301", "\u200b", "\x00", "\xff", "\u00a0", "שלום", "𝐭", "ﷺ", "¨",
		"@bob", "https://t.co/x", "#WakeUp", "l i a r", "a ", "1", ".", "👏", "Next", "(",
	}))
	return strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
})

func TestEveryWordMapsBackToItsPlace(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		got := text.Normalize(awkwardText.Draw(t, "text"))
		if !utf8.ValidString(got.Normal) || strings.Contains(got.Normal, "\x00") {
			t.Fatalf("the tokenizer cannot take %q", got.Normal)
		}
		var previous text.Word
		for i, word := range got.Words {
			original := got.Original[word.Original.Start:word.Original.End]
			if word.Normal.Len() <= 0 || original == "" || strings.TrimSpace(original) != original {
				t.Fatalf("word %d is %q, at %+v", i, original, word)
			}
			if parts := strings.Fields(original); len(parts) > 1 && len(parts) > word.Normal.Len() {
				t.Fatalf("word %d is %q, which is not one word with its letters spaced out", i, original)
			}
			if i > 0 && (word.Original.Start < previous.Original.End || word.Normal.Start <= previous.Normal.End) {
				t.Fatalf("%+v does not follow %+v", word, previous)
			}
			if back := got.WordsIn(word.Original); back != (text.Range{Start: i, End: i + 1}) {
				t.Fatalf("word %d is found at %v", i, back)
			}
			previous = word
		}
	})
}

func TestOffsetsOfAKnownText(t *testing.T) {
	const s = "👩‍👩‍👧 café: wake up"
	for unit, want := range map[text.Unit]int{text.CodePoint: 12, text.UTF16: 15, text.Byte: 26} {
		if got := unit.Offsets(s)[strings.Index(s, "wake")]; got != want {
			t.Errorf("%s: got %d, want %d", unit, got, want)
		}
	}
}

func TestOffsetsCountWhatOtherLanguagesCount(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		s := awkwardText.Draw(t, "text")
		points, units, bytes := text.CodePoint.Offsets(s), text.UTF16.Offsets(s), text.Byte.Offsets(s)
		for point, at := range text.ByteOffsets(s) {
			before := []rune(s[:at])
			if points[at] != point || point != len(before) || units[at] != len(utf16.Encode(before)) || bytes[at] != at {
				t.Fatalf("at byte %d: %d code points, %d UTF-16 units, %d bytes", at, points[at], units[at], bytes[at])
			}
		}
	})
}

func TestGroupsHoldWholeSentences(t *testing.T) {
	got := text.Normalize("One two. \"Three!\" Four five\nDr. seven eight nine ten. Eleven").Groups(4)
	if diff := cmp.Diff([]text.Range{{0, 3}, {3, 5}, {5, 10}, {10, 11}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestGroupsTileTheText(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		normalised := text.Normalize(awkwardText.Draw(t, "text"))
		next := 0
		for _, group := range normalised.Groups(rapid.IntRange(0, 6).Draw(t, "size")) {
			if group.Start != next || group.Len() <= 0 {
				t.Fatalf("group %v follows word %d", group, next)
			}
			next = group.End
		}
		if next != len(normalised.Words) {
			t.Fatalf("the groups end at word %d of %d", next, len(normalised.Words))
		}
	})
}

func TestTrimPunctuation(t *testing.T) {
	for in, want := range map[string]string{
		`traitor,`:         `traitor`,
		`“traitor”!`:       `traitor`,
		`a "so-called".`:   `a "so-called"`,
		`(truly) awful...`: `(truly) awful`,
		`#WakeUp!`:         `#WakeUp`,
		`100%.`:            `100%`,
		`- wake up !`:      `wake up`,
		`?!`:               `?!`,
	} {
		s := "x " + in + " y"
		if r := text.TrimPunctuation(s, text.Range{Start: 2, End: 2 + len(in)}); s[r.Start:r.End] != want {
			t.Errorf("%s: got %s, want %s", in, s[r.Start:r.End], want)
		}
	}
}

func TestSentenceEndNear(t *testing.T) {
	sentences := text.Normalize("One two. Three four five six seven eight\nnine ten")
	for end, want := range map[int]int{1: 2, 2: 2, 4: 2, 5: 5, 6: 8, 9: 8, 10: 10} {
		if got := sentences.SentenceEndNear(end, 2); got != want {
			t.Errorf("%d: got %d, want %d", end, got, want)
		}
	}
}

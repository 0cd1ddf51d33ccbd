package text_test

import (
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/suasion/suasion/internal/text"
)

func FuzzWordsMapBackToTheOriginal(f *testing.F) {
	f.Add("👩‍👩‍👧 cafe\u0301: \"wake\"\r\nup\x00 \xff שלום\u00a0ｎｏｗ¨")
	f.Fuzz(func(t *testing.T, original string) {
		normalised := text.Normalize(original)
		if !utf8.ValidString(normalised.Normal) || strings.Contains(normalised.Normal, "\x00") {
			t.Fatalf("got %q", normalised.Normal)
		}
		codePoints, units, end := text.CodePoint.Offsets(original), text.UTF16.Offsets(original), 0
		for _, word := range normalised.Words {
			bytes := text.TrimPunctuation(original, word.Original)
			if word.Normal.Len() < 1 || bytes.Len() < 1 || bytes.Start < end {
				t.Fatalf("got %+v after byte %d", word, end)
			}
			end = bytes.End
			for _, at := range []int{bytes.Start, bytes.End} {
				if before := []rune(original[:at]); codePoints[at] != len(before) || units[at] != len(utf16.Encode(before)) {
					t.Fatalf("byte %d is code point %d and unit %d", at, codePoints[at], units[at])
				}
			}
		}
	})
}

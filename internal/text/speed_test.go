package text_test

import (
	"testing"

	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/internal/text/language"
)

func BenchmarkNormalizeAndCheckLanguage(b *testing.B) {
	for name, post := range map[string]string{
		"plain":     "Honestly, the plan is unworkable. They promised us homes, and all we got was a car park.",
		"social":    "@sam have you seen this? It isn’t even 2024 yet https://example.com/news/1 #VoteThemOut 👏",
		"disguised": "What a c0rrupt l i a r, a real l.o.s.e.r",
		"foreign":   "Yarın sabah erkenden pazara gidip taze sebze almayı düşünüyorum.",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				language.IsForeign(text.Normalize(post), nil)
			}
		})
	}
}

package dataset

import (
	"fmt"
	"slices"
	"unicode"

	"github.com/suasion/suasion/internal/eval/example"
)

// checkAlignment refuses offsets that no longer fit their texts, as after an editor has changed the ends of lines.
// Under 0.3% of the published spans start inside a word, and over a third do once each line has one more character.
func checkAlignment(examples []*example.Example) error {
	spans, inside := 0, 0
	for _, e := range examples {
		text := []rune(e.Text)
		for _, span := range slices.Concat(e.Spans, e.Discourse) {
			if spans++; span.Start > 0 && unicode.IsLetter(text[span.Start-1]) && unicode.IsLetter(text[span.Start]) {
				inside++
			}
		}
	}
	if inside >= 3 && 10*inside > spans {
		return fmt.Errorf("%d of %d spans start inside a word, so the texts have been changed: use them as they were published", inside, spans)
	}
	return nil
}

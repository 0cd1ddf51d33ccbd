package edit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/internal/text/edit"
)

func inserted(previous, current string) (phrases []string) {
	t := text.Normalize(current)
	for _, insertion := range edit.Insertions(text.Normalize(previous), t) {
		bytes := t.OriginalRange(insertion.Words)
		phrases = append(phrases, current[bytes.Start:bytes.End])
	}
	return phrases
}

func TestInsertions(t *testing.T) {
	for _, c := range []struct{ previous, current, want string }{
		{"Rinse and let dry.", "Rinse the brush and let dry.", "the brush"},
		{"Rinse and let dry.", "Rinse it and then let dry.", "it/then"},
		{"Rinse.", "Rinse the brush.", "the brush."},
		{"Rinse it.", "Then rinse it.", "Then"},
		{"Wash the brush.", "Wash the handle and the brush.", "the handle and"},
		{"Rinse it. Dry.", "Rinse it. After it, dry.", "After it,"},
		{"Rinse well. Store upright.", "Soak well. Store it upright.", "it"},
		{"Ask about it.", "Ask Dr. Lee about it.", "Dr. Lee"},
		{"Add milk.", "Add 2 oz. of milk.", "2 oz. of"},
		{"Use a brush.", "Use an old brush.", "old"},
		{"Rinse - then dry.", "Rinse the brush, then dry.", "the brush,"},
		{"Stir, pour, serve.", "Stir it, pour it, serve it.", "it,/it,/it."},
		{"Rinse and let dry.", "Rinse and let dry.", ""},
		{"Rinse and let dry.", "RINSE, and let\u200b dry!", ""},
		{"Rinse the brush well.", "Rinse well.", ""},
		{"Rinse it well.", "Rinse the brush well.", ""},
		{"Rinse it.", "Rinse it. Thanks all!", ""},
		{"", "Rinse it.", ""},
		{"Rinse well.", "Rinse — 🙂 well.", ""},
		{"Rinse well.", "Rinse all of the six old paint brushes well.", ""},
		{"Rinse well.", "Rinse " + strings.Repeat("x", 57) + " well.", ""},
		{"Cats like the and dogs bark.", "We saw the sea and a boat.", ""},
	} {
		if got := strings.Join(inserted(c.previous, c.current), "/"); got != c.want {
			t.Errorf("%q to %q: got %q, want %q", c.previous, c.current, got, c.want)
		}
	}
}

func sentences(count int, format string) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, format+" ", i)
	}
	return all.String()
}

func TestEveryInsertionOfALongEditIsFound(t *testing.T) {
	got := inserted(sentences(400, "Rinse in pot %d now."), sentences(400, "Rinse it in pot %d now."))
	if len(got) != 400 || !slices.Equal(slices.Compact(got), []string{"it"}) {
		t.Errorf("got %q", got)
	}
}

func TestLargeChangesDoNotHideASmallOne(t *testing.T) {
	const kept = "This stays. "
	previous := sentences(30, "Old opening line number %d goes away.") + kept + "Rinse well. " + kept
	current := kept + "Rinse it well. " + kept + sentences(30, "New closing line number %d comes in.")
	if got := inserted(previous, current); !slices.Equal(got, []string{"it"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzInsertions(f *testing.F) {
	f.Add("a b. c a\nb", "a a b. c, d a\nb b")
	f.Fuzz(func(t *testing.T, previous, current string) {
		after, end := text.Normalize(current), 0
		for _, found := range edit.Insertions(text.Normalize(previous), after) {
			w, s := found.Words, found.Sentence
			lettered := 0
			for _, word := range after.Words[w.Start:w.End] {
				if strings.ContainsFunc(after.Normal[word.Normal.Start:word.Normal.End], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
					lettered++
				}
			}
			if lettered < 1 || lettered > edit.MaxWords || after.NormalRange(w).Len() > edit.MaxBytes || w.Start < max(end, s.Start) || w.End > s.End || s.End > len(after.Words) {
				t.Fatalf("got %+v after word %d", found, end)
			}
			end = w.End
		}
		if same := edit.Insertions(after, after); len(same) > 0 {
			t.Errorf("no edit gave %v", same)
		}
	})
}

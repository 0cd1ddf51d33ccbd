package ensemble_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/model/tokenizer"
	"github.com/suasion/suasion/internal/proptest"
	"github.com/suasion/suasion/internal/text"
)

func TestWindowsKeepEveryTokenOnceAndAwayFromEdges(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		total, size := rapid.IntRange(0, 3000).Draw(t, "total"), rapid.IntRange(2, 510).Draw(t, "size")
		overlap := rapid.IntRange(0, size-1).Draw(t, "overlap")
		next := 0
		for _, w := range ensemble.Windows(total, size, overlap) {
			if w.Tokens.Len() > size || w.Tokens.End > total || w.Keep.Start != next || w.Keep.Len() < 0 {
				t.Fatalf("window %v follows token %d", w, next)
			}
			if w.Keep.Start > 0 && w.Keep.Start-w.Tokens.Start < overlap/2 || w.Keep.End < total && w.Tokens.End-w.Keep.End < overlap/2 {
				t.Fatalf("window %v keeps tokens with too little context", w)
			}
			next = w.Keep.End
		}
		if next != total {
			t.Fatalf("the windows end at token %d", next)
		}
	})
}

// member has a WordPiece vocabulary in which the pieces have the ids 3, 4, 5 and so on.
func member(t *testing.T, spec bundle.Member, pieces ...string) *model.Member {
	t.Helper()
	vocabulary := map[string]int{"?": 0, "<": 1, ">": 2}
	for i, piece := range pieces {
		vocabulary[piece] = 3 + i
	}
	encoded, _ := json.Marshal(vocabulary)
	tok, err := tokenizer.New(fmt.Appendf(nil, `{"version": "1.0", "pre_tokenizer": {"type": "BertPreTokenizer"},
		"normalizer": {"type": "Replace", "pattern": {"String": "~"}, "content": ""},
		"post_processor": {"type": "BertProcessing", "cls": ["<", 1], "sep": [">", 2]},
		"model": {"type": "WordPiece", "unk_token": "?", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": %s}}`, encoded))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tok.Close() })
	return &model.Member{Member: spec, Tokenizer: tok}
}

func ensembleOf(groupWords int, members ...*model.Member) *model.Model {
	return &model.Model{Members: members, Bundle: &bundle.Bundle{Manifest: bundle.Manifest{GroupWords: groupWords, Tasks: map[string]*bundle.Head{
		bundle.Techniques: {Labels: []string{"x"}},
		bundle.Spans:      {Labels: []string{"x"}, Detector: &bundle.Detector{PerLabel: true}},
	}}}}
}

// pool reads a text with outputs that can be followed by hand: a token's three
// channels are its id, and a sequence's technique score is its highest id.
func pool(t *testing.T, m *model.Model, s, task string) (firstChannels []float32) {
	t.Helper()
	encoding, err := ensemble.EncodeText(m, text.Normalize(s), math.MaxInt)
	if err != nil {
		t.Fatal(err)
	}
	var outputs []model.Output
	for _, piece := range encoding.Pieces {
		output := model.Output{bundle.Techniques: {float32(slices.Max(piece.Sequence.IDs))}}
		for _, id := range piece.Sequence.IDs {
			output[bundle.Spans] = append(output[bundle.Spans], float32(id), float32(id), float32(id))
		}
		outputs = append(outputs, output)
	}
	for _, vector := range encoding.Pool(task, outputs).Vectors {
		firstChannels = append(firstChannels, append(vector, -1)[0])
	}
	return firstChannels
}

func TestMembersWithDifferentTokenizersMeetAtWords(t *testing.T) {
	whole := member(t, bundle.Member{Weight: 3, Window: 32}, "ab", "c")
	split := member(t, bundle.Member{Weight: 1, Window: 5, Overlap: 1}, "a", "##b", "c")
	const ab, c, tokenless = (3*3 + 1*3.5) / 4, (3*4 + 1*5) / 4.0, -1
	got := pool(t, ensembleOf(0, whole, split), "ab c\nab ~ ab c", bundle.Spans)
	if diff := cmp.Diff([]float32{ab, c, ab, tokenless, ab, c}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAGroupGetsTheMeanOfEachMembersHighestWindow(t *testing.T) {
	narrow := member(t, bundle.Member{Weight: 1, Window: 4}, "a", "b")
	wide := member(t, bundle.Member{Weight: 1, Window: 32}, "a", "", "b")
	got := pool(t, ensembleOf(3, narrow, wide), "a a a a a b\na a", bundle.Techniques)
	if diff := cmp.Diff([]float32{4.5, 3}, got); diff != "" {
		t.Error(diff)
	}
}

func TestALongPassageIsCutAroundTheFiller(t *testing.T) {
	m := ensembleOf(0, member(t, bundle.Member{Window: 11}, "head", "left", "filler", "right", ","))
	filling := ensemble.Filling{
		Heading: text.Normalize(strings.Repeat("head ", 50)),
		Passage: text.Normalize(strings.Repeat("left ", 50) + "filler filler, " + strings.Repeat("right ", 50)),
		Words:   text.Range{Start: 50, End: 52},
	}
	encoding, err := ensemble.EncodeFillings(m, []ensemble.Filling{filling})
	if err != nil {
		t.Fatal(err)
	}
	want := model.Sequence{
		IDs:      []int32{1, 3, 3, 2, 4, 4, 5, 5, 7, 6, 2},
		Segments: []int32{0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1},
		Focus:    text.Range{Start: 6, End: 8},
	}
	if diff := cmp.Diff(want, encoding.Pieces[0].Sequence); diff != "" {
		t.Error(diff)
	}

	filling.Words = text.Range{Start: 10, End: 30}
	if _, err := ensemble.EncodeFillings(m, []ensemble.Filling{filling}); err == nil || !strings.Contains(err.Error(), "longer than the model's window") {
		t.Errorf("a filler of 20 tokens gave %v", err)
	}
}

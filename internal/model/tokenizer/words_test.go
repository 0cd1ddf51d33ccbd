package tokenizer

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/internal/proptest"
	"github.com/suasion/suasion/internal/text"
)

func starters(t *testing.T) *Tokenizer {
	paths, _ := filepath.Glob(filepath.Join(modeltest.Starter(), "shared", "tokenizer-*"))
	definition, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	tok, err := New(definition)
	if err != nil || tok.words == nil {
		t.Fatalf("no words are kept (%v)", err)
	}
	t.Cleanup(func() { _ = tok.Close() })
	return tok
}

func TestKnownWordsGiveTheLibrarysTokens(t *testing.T) {
	tok := starters(t)
	pieces := rapid.OneOf(rapid.StringN(0, 4, -1), rapid.SampledFrom([]string{
		" ", " ", "\n", "The", "unbelievably", "[SEP]", "can't", "Café", "中文", "\u0301", "İ", "😀", "ก็", strings.Repeat("x", 120),
	}))
	proptest.Check(t, func(rt *rapid.T) {
		s := text.Normalize(strings.Join(rapid.SliceOf(pieces).Draw(rt, "pieces"), "")).Normal
		want, _ := tok.encodeNatively(s)
		for range 2 {
			if got, err := tok.Encode(s); err != nil || !slices.Equal(got, want) {
				rt.Fatalf("%q: got %v, %v; want %v", s, got, err, want)
			}
		}
	})
}

func TestKnownWordsAreBounded(t *testing.T) {
	known := knownWords{tokens: map[string][]Token{}}
	for i := range mostWords + 10 {
		_, _ = known.encode(strconv.Itoa(i), func(string) ([]Token, error) { return []Token{{}}, nil })
	}
	if len(known.tokens) != 10 {
		t.Errorf("%d words are kept", len(known.tokens))
	}
}

package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/internal/proptest"
	"github.com/suasion/suasion/internal/text"
)

// starters gives the starters' tokenizer, with some replacements made in its file.
func starters(t testing.TB, oldAndNew ...string) *Tokenizer {
	paths, _ := filepath.Glob(filepath.Join(modeltest.Starter(), "shared", "tokenizer-*"))
	content, err := os.ReadFile(paths[0])
	var compact bytes.Buffer
	if err = errors.Join(err, json.Compact(&compact, content)); err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(oldAndNew, 2) {
		if !strings.Contains(compact.String(), pair[0]) {
			t.Fatalf("the file has no %s", pair[0])
		}
	}
	tok, err := New([]byte(strings.NewReplacer(oldAndNew...).Replace(compact.String())))
	if err != nil || tok.ascii == nil {
		t.Fatalf("every word goes to the library (%v)", err)
	}
	t.Cleanup(func() { _ = tok.Close() })
	return tok
}

func TestWordPieceGivesTheLibrarysTokens(t *testing.T) {
	pieces := rapid.OneOf(rapid.StringN(0, 4, -1), rapid.StringMatching(`[ -~]{1,8}`), rapid.StringMatching(`[a-zA-Z0-9]{1,12}`), rapid.SampledFrom([]string{
		" ", " ", "\n", "The", "unbelievably", "[SEP]", "##ing", "can't", "Café", "中文", "\u0301", "İ", "😀", "ก็", strings.Repeat("x", 99),
	}))
	for name, tok := range map[string]*Tokenizer{
		"as it is":           starters(t),
		"with case":          starters(t, `"lowercase":true`, `"lowercase":false`),
		"with pieces absent": starters(t, `"##e":`, `"##ee1":`, `"!":`, `"!!1":`, `"max_input_chars_per_word":100`, `"max_input_chars_per_word":9`),
	} {
		t.Run(name, func(t *testing.T) {
			proptest.Check(t, func(rt *rapid.T) {
				s := text.NormalizeInFull(strings.Join(rapid.SliceOf(pieces).Draw(rt, "pieces"), "")).Normal
				want, _ := tok.encodeNatively(s)
				if got, err := tok.Encode(s); err != nil || !slices.Equal(got, want) {
					rt.Fatalf("%q: got %v, %v; want %v", s, got, err, want)
				}
			})
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	tok := starters(b)
	const post = "Honestly, the council's 2024 plan is unworkable: they promised 300 homes, and we got a car park. Wake up!"
	for name, encode := range map[string]func(string) ([]Token, error){"Encode": tok.Encode, "library": tok.encodeNatively} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := encode(post); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

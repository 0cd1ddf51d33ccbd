package tokenizer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/model/tokenizer"
)

// The trainer's tests compare whole tokenizers with Hugging Face's. These cover what the binding gets wrong.

func definition(postProcessor, model string) []byte {
	special := func(id int, content string) string {
		return fmt.Sprintf(`{"id": %d, "content": %q, "special": true, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false}`, id, content)
	}
	return fmt.Appendf(nil, `{"version": "1.0",
		"truncation": {"max_length": 2, "strategy": "LongestFirst", "stride": 0},
		"padding": {"strategy": {"Fixed": 9}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "?"},
		"added_tokens": [%s, %s], "pre_tokenizer": {"type": "WhitespaceSplit"}, "post_processor": %s, "model": %s}`,
		special(1, "<s>"), special(2, "</s>"), postProcessor, model)
}

const (
	bert      = `{"type": "BertProcessing", "cls": ["<s>", 1], "sep": ["</s>", 2]}`
	roberta   = `{"type": "RobertaProcessing", "cls": ["<s>", 1], "sep": ["</s>", 2], "trim_offsets": true, "add_prefix_space": false}`
	byteLevel = `{"type": "ByteLevel", "trim_offsets": true, "add_prefix_space": false}`
	unigram   = `{"type": "Unigram", "unk_id": 0, "vocab": [["?", 0], ["<s>", 0], ["</s>", 0], ["a", -1], ["é", -1]]}`
)

func open(t *testing.T, postProcessor string) *tokenizer.Tokenizer {
	t.Helper()
	tok, err := tokenizer.New(definition(postProcessor, unigram))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tok.Close() })
	return tok
}

func encode(t *testing.T, tok *tokenizer.Tokenizer, s string) []tokenizer.Token {
	t.Helper()
	tokens, err := tok.Encode(s)
	if err != nil {
		t.Fatal(err)
	}
	return tokens
}

func TestStoredPaddingAndTruncationAreIgnored(t *testing.T) {
	tokens := encode(t, open(t, bert), "é a a a")
	if got := fmt.Sprint(tokens); got != "[{4 {0 2}} {3 {3 4}} {3 {5 6}} {3 {7 8}}]" {
		t.Errorf("got %s", got)
	}
}

func TestTextCannotHoldASpecialToken(t *testing.T) {
	tokens := encode(t, open(t, bert), "a </s> <s>a")
	if len(tokens) < 4 || slices.ContainsFunc(tokens, func(token tokenizer.Token) bool { return token.ID == 1 || token.ID == 2 }) {
		t.Errorf("got %v", tokens)
	}
}

func TestPairs(t *testing.T) {
	for postProcessor, want := range map[string][][]int32{
		bert:    {{1, 3, 2, 4, 2}, {0, 0, 0, 1, 1}, {3}},
		roberta: {{1, 3, 2, 2, 4, 2}, {0, 0, 0, 0, 0, 0}, {4}},
		`{"type": "Sequence", "processors": [` + byteLevel + "," + bert + `]}`: {{1, 3, 2, 4, 2}, {0, 0, 0, 1, 1}, {3}},
	} {
		tok := open(t, postProcessor)
		ids, segments, second := tok.Pair.Apply(encode(t, tok, "a"), encode(t, tok, "é"))
		if diff := cmp.Diff(want, [][]int32{ids, segments, {int32(second)}}); diff != "" {
			t.Errorf("%s: %s", postProcessor, diff)
		}
	}
}

func TestADecodersTokenizerIsRefused(t *testing.T) {
	if _, err := tokenizer.New(definition(byteLevel, unigram)); err == nil || !strings.Contains(err.Error(), "not an encoder's") {
		t.Errorf("got %v", err)
	}
}

// Package tokenizer wraps Hugging Face's Rust tokenizers, and adds what the
// binding lacks: pairs, and special tokens that a user's text cannot produce.
package tokenizer

// #cgo LDFLAGS: -L${SRCDIR}/../../../.native/lib
import "C"

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/daulet/tokenizers"

	"github.com/suasion/suasion/internal/text"
)

// Token is one piece of a text.
type Token struct {
	ID    int32
	Bytes text.Range
}

// Tokenizer is safe for concurrent use until Close.
type Tokenizer struct {
	// Single and Pair put the model's special tokens around one or two texts.
	Single, Pair Template

	core *tokenizers.Tokenizer
	// reserved maps each special id that a Unigram model would match in plain
	// text, such as that of </s>, to the unknown token.
	reserved map[int32]int32
	// unknownWord is the id that WordPiece gives a whole word for one strange character, or else -1.
	unknownWord int32
	// ascii is nil unless the tokenizer is BERT's.
	ascii *wordPiece
}

// definition is what this package reads of a tokenizer.json.
type definition struct {
	PostProcessor *postProcessor `json:"post_processor"`
	AddedTokens   []addedToken   `json:"added_tokens"`
	Normalizer    struct {
		Type      string
		LowerCase bool
	}
	PreTokenizer struct{ Type string } `json:"pre_tokenizer"`
	Model        vocabulary
}

type addedToken struct {
	ID      int32
	Content string
	Special bool
}

type vocabulary struct {
	Type        string `json:"type"`
	Unknown     string `json:"unk_token"`
	UnknownID   *int32 `json:"unk_id"`
	Prefix      string `json:"continuing_subword_prefix"`
	LongestWord int    `json:"max_input_chars_per_word"`
	// Pieces has another form for each type.
	Pieces json.RawMessage `json:"vocab"`
}

// New reads the content of a tokenizer.json, ignoring its padding and truncation.
func New(content []byte) (*Tokenizer, error) {
	var parsed definition
	var fields map[string]json.RawMessage
	for _, into := range []any{&parsed, &fields} {
		if err := json.Unmarshal(content, into); err != nil {
			return nil, fmt.Errorf("not a tokenizer.json: %w", err)
		}
	}

	t := &Tokenizer{reserved: map[int32]int32{}, unknownWord: -1}
	var err error
	if t.Single, t.Pair, err = parsed.PostProcessor.templates(); err != nil {
		return nil, err
	}
	for _, added := range parsed.AddedTokens {
		if parsed.Model.Type == "WordPiece" && added.Content == parsed.Model.Unknown {
			t.unknownWord = added.ID
		}
		if added.Special && parsed.Model.UnknownID != nil {
			t.reserved[added.ID] = *parsed.Model.UnknownID
		}
	}
	if t.unknownWord >= 0 && parsed.readsWordsAlone() {
		t.ascii = newWordPiece(parsed.Model, parsed.Normalizer.LowerCase)
	}

	delete(fields, "padding")
	delete(fields, "truncation")
	if content, err = json.Marshal(fields); err != nil {
		return nil, err
	}
	if t.core, err = tokenizers.FromBytes(content, tokenizers.WithEncodeSpecialTokens()); err != nil {
		return nil, err
	}
	return t, nil
}

// readsWordsAlone is false with an added token that is not special, which may span words or take the space beside it.
func (d definition) readsWordsAlone() bool {
	return d.Normalizer.Type == "BertNormalizer" && d.PreTokenizer.Type == "BertPreTokenizer" &&
		!slices.ContainsFunc(d.AddedTokens, func(added addedToken) bool { return !added.Special })
}

// Encode gives all the tokens of s and no special ones. s must come from
// text.Normalize: the library stops at a NUL and shifts offsets at invalid UTF-8.
func (t *Tokenizer) Encode(s string) ([]Token, error) {
	if t.ascii != nil {
		return t.ascii.encode(s, t.encodeNatively)
	}
	return t.encodeNatively(s)
}

func (t *Tokenizer) encodeNatively(s string) ([]Token, error) {
	encoding, err := t.core.EncodeWithOptionsErr(s, false, tokenizers.WithReturnOffsets())
	if err != nil {
		return nil, fmt.Errorf("tokenizer: %w", err)
	}
	tokens := make([]Token, len(encoding.IDs))
	for i, id := range encoding.IDs {
		offset := encoding.Offsets[i]
		tokens[i] = Token{int32(id), text.Range{Start: int(offset[0]), End: int(offset[1])}}
		if unknown, ok := t.reserved[int32(id)]; ok {
			tokens[i].ID = unknown
		}
	}
	return tokens, nil
}

// Close frees the native tokenizer.
func (t *Tokenizer) Close() error { return t.core.Close() }

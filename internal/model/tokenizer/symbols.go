package tokenizer

import (
	"regexp"
	"strings"
)

// The last range has room for emoji that are newer than Go's tables.
var symbols = regexp.MustCompile(`[\p{So}\p{Sk}\p{Me}\x{1F000}-\x{1FAFF}]+`)

// EncodeLegible is Encode, but reads an emoji that WordPiece lacks as a space.
// As an unknown token it would hide the word that it touches, and models take
// that token for a sign of abuse.
func (t *Tokenizer) EncodeLegible(s string) ([]Token, error) {
	tokens, err := t.Encode(s)
	var legible []byte
	for _, token := range tokens {
		if token.ID != t.unknownWord {
			continue
		}
		if legible == nil {
			legible = []byte(s)
		}
		// A space for each byte, so that no offset moves.
		blank := func(run string) string { return strings.Repeat(" ", len(run)) }
		copy(legible[token.Bytes.Start:], symbols.ReplaceAllStringFunc(s[token.Bytes.Start:token.Bytes.End], blank))
	}
	if legible == nil || string(legible) == s {
		return tokens, err
	}
	return t.Encode(string(legible))
}

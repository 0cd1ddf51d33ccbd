package tokenizer

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/suasion/suasion/internal/text"
)

// wordPiece looks words of printable ASCII up in a BERT vocabulary, and leaves all others, and so all
// of Unicode's rules, to the native library. That takes ten times as long for a word.
type wordPiece struct {
	// first has the pieces that can start a word, and later those that continue one, without their prefix.
	first, later map[string]int32
	unknown      int32
	longestWord  int
	lowerCase    bool
}

func newWordPiece(model vocabulary, lowerCase bool) *wordPiece {
	const usualPieces = 30_000
	w := &wordPiece{first: make(map[string]int32, usualPieces), later: map[string]int32{}, longestWord: model.LongestWord, lowerCase: lowerCase}
	for piece, id := range gjson.ParseBytes(model.Pieces).ForEach {
		if rest, continues := strings.CutPrefix(piece.Str, model.Prefix); continues {
			w.later[rest] = int32(id.Int())
		}
		w.first[piece.Str] = int32(id.Int())
	}
	w.unknown = w.first[model.Unknown]
	return w
}

// encode gives what native would.
func (w *wordPiece) encode(s string, native func(string) ([]Token, error)) ([]Token, error) {
	tokens, start := make([]Token, 0, len(s)/4+4), 0
	for word := range strings.SplitSeq(s, " ") {
		if isPrintableASCII(word) {
			tokens = w.appendWord(tokens, word, start)
		} else if found, err := native(word); err != nil {
			return nil, err
		} else {
			for _, token := range found {
				tokens = append(tokens, Token{token.ID, text.Range{Start: start + token.Bytes.Start, End: start + token.Bytes.End}})
			}
		}
		start += len(word) + 1
	}
	return tokens, nil
}

// appendWord sets each sign apart, as BERT does.
func (w *wordPiece) appendWord(tokens []Token, word string, start int) []Token {
	if w.lowerCase {
		word = strings.ToLower(word)
	}
	for word != "" {
		size := 1
		for size < len(word) && isAlphanumeric(word[0]) && isAlphanumeric(word[size]) {
			size++
		}
		tokens, word, start = w.appendPieces(tokens, word[:size], start), word[size:], start+size
	}
	return tokens
}

// appendPieces takes the longest piece that fits, again and again. If none does, all of part is unknown.
func (w *wordPiece) appendPieces(tokens []Token, part string, start int) []Token {
	before, pieces := len(tokens), w.first
	for from, to := 0, len(part); from < len(part); {
		if from == to || len(part) > w.longestWord {
			return append(tokens[:before], Token{w.unknown, text.Range{Start: start, End: start + len(part)}})
		}
		if id, ok := pieces[part[from:to]]; ok {
			tokens = append(tokens, Token{id, text.Range{Start: start + from, End: start + to}})
			pieces, from, to = w.later, to, len(part)
		} else {
			to--
		}
	}
	return tokens
}

func isPrintableASCII(word string) bool {
	for i := range len(word) {
		if word[i] <= ' ' || word[i] > '~' {
			return false
		}
	}
	return true
}

func isAlphanumeric(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9'
}

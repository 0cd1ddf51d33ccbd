package tokenizer

import (
	"slices"
	"strings"
	"sync"
)

// These keep the known words under 20 MB. Longer ones, such as links, seldom come again.
const mostWords, longestWord, mostTokens = 1 << 16, 24, 6

// knownWords remembers the tokens of words, with offsets from the word's start.
// The native library takes a third of all the time outside the model, and most
// words it has met before. It suits only a tokenizer that reads each word alone.
type knownWords struct {
	mu     sync.RWMutex
	tokens map[string][]Token
}

// encode gives what native would, and shows it only the words that are new.
func (k *knownWords) encode(s string, native func(string) ([]Token, error)) ([]Token, error) {
	words := strings.Split(s, " ")
	found := make([][]Token, len(words))
	var unknown []int
	k.mu.RLock()
	for i, word := range words {
		if found[i] = k.tokens[word]; found[i] == nil {
			unknown = append(unknown, i)
		}
	}
	k.mu.RUnlock()
	if len(unknown) > 0 {
		if err := k.learn(words, unknown, found, native); err != nil {
			return nil, err
		}
	}

	tokens, start := make([]Token, 0, len(words)*3/2), 0
	for i, word := range words {
		for _, token := range found[i] {
			tokens = append(tokens, token.moved(start))
		}
		start += len(word) + 1
	}
	return tokens, nil
}

func (k *knownWords) learn(words []string, unknown []int, found [][]Token, native func(string) ([]Token, error)) error {
	var joined strings.Builder
	for _, i := range unknown {
		joined.WriteString(words[i])
		joined.WriteByte(' ')
	}
	tokens, err := native(joined.String())
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	start := 0
	for _, i := range unknown {
		count := 0
		for ; count < len(tokens) && tokens[count].Bytes.Start < start+len(words[i]); count++ {
			tokens[count] = tokens[count].moved(-start)
		}
		found[i], tokens, start = tokens[:count], tokens[count:], start+len(words[i])+1
		if len(k.tokens) == mostWords {
			clear(k.tokens) // common words are back within a few posts
		}
		if len(words[i]) <= longestWord && count <= mostTokens {
			k.tokens[strings.Clone(words[i])] = slices.Clone(found[i]) // copies, so as to hold on to no whole text
		}
	}
	return nil
}

func (t Token) moved(bytes int) Token {
	t.Bytes.Start, t.Bytes.End = t.Bytes.Start+bytes, t.Bytes.End+bytes
	return t
}

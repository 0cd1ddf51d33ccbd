package pipeline

import (
	"errors"
	"fmt"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline/record"
)

// Bytes do not bound a text's work: each sign is a token, and NFKC makes 33 bytes of one character.
const (
	// textBytesPerToken lets the longest prose through both the starters that read it.
	textBytesPerToken = 2
	// normalBytesPerToken leaves room for the passages of the largest clarification.
	normalBytesPerToken = 8
)

// tokenLimit rises with max_text_bytes. It does not fall with it, as a short post can well have a token for each byte.
func tokenLimit(maxTextBytes int) int {
	return max(maxTextBytes, config.DefaultMaxTextBytes) / textBytesPerToken
}

// checkNormalSize spares the language gate and the tokenizers a text that normalising has blown up.
func checkNormalSize(post *task.Post, maxTokens int) error {
	if size, limit := post.NormalBytes(), maxTokens*normalBytesPerToken; size > limit {
		return fmt.Errorf("%w: it has %d bytes once it is normalised, over the limit of %d", inference.ErrTooLong, size, limit)
	}
	return nil
}

// causeOfUnread names the fault of a post that did not reach the models.
func causeOfUnread(err error) record.Cause {
	if errors.Is(err, inference.ErrTooLong) {
		return record.TooLarge
	}
	return record.Unreadable
}

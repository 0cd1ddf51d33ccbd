package pipeline

import (
	"errors"
	"fmt"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline/record"
)

// Bytes do not bound a text's work: each sign is a token, and NFKC makes 33 bytes of one character.
const (
	// bytesPerToken is a little under that of prose, so prose meets the limit on bytes first.
	bytesPerToken = 4
	// normalBytesPerToken leaves room for the passages of the largest clarification.
	normalBytesPerToken = 16
)

// tokenLimit rises with max_text_bytes. It does not fall with it, as a short post can well have a token for each byte.
func tokenLimit(maxTextBytes int) int {
	return max(maxTextBytes, config.DefaultMaxTextBytes) / bytesPerToken
}

// checkNormalSize spares the language gate and the tokenizers a text that normalising has blown up.
func checkNormalSize(post *task.Post, maxTokens int) error {
	if size, limit := post.NormalBytes(), maxTokens*normalBytesPerToken; size > limit {
		return fmt.Errorf("%w: it has %d bytes once it is normalised, over the limit of %d", ensemble.ErrTooLong, size, limit)
	}
	return nil
}

// causeOfUnread names the fault of a post that did not reach the models.
func causeOfUnread(err error) record.Cause {
	if errors.Is(err, ensemble.ErrTooLong) {
		return record.TooLarge
	}
	return record.Unreadable
}

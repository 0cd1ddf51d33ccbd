package producer

import (
	"context"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/pipeline/record"
)

// Publish holds two batches at most. One result may overshoot the byte limit.
const (
	maxBatchResults = 1024
	maxBatchBytes   = 4 << 20
)

// linger is how long a batch waits for more results after its first: a hundredth of
// that record's age. A stream that keeps up does not wait, and a backlog costs few requests.
func linger(first record.Result) time.Duration {
	const shortest, longest = time.Millisecond, 50 * time.Millisecond
	if pause := time.Since(first.Record.Source.Timestamp) / 100; pause >= shortest {
		return min(pause, longest)
	}
	return 0
}

// batch is the results that are written and acknowledged together.
type batch struct {
	results []record.Result
	bytes   int
}

func (b *batch) add(result record.Result) {
	b.results = append(b.results, result)
	// The input counts too: it is kept in case it must become a dead letter.
	b.bytes += len(result.ID) + len(result.Reason) + result.Record.Memory()
	for _, m := range result.Messages {
		b.bytes += len(m.Key) + len(m.Value)
	}
}

func (b *batch) empty() bool { return len(b.results) == 0 }

func (b *batch) full() bool { return len(b.results) >= maxBatchResults || b.bytes >= maxBatchBytes }

// writeBatch writes the task messages and then the dead letters, so that those
// for refused messages are in input order with the others.
func (w *writer) writeBatch(ctx context.Context, b batch) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.stats.update(func(s *Stats) { s.WritingSince = time.Now() })
	defer w.stats.update(func(s *Stats) { s.WritingSince = time.Time{} })

	messages := make([][]*message, len(b.results))
	var all []*message
	for i, result := range b.results {
		messages[i] = w.taskMessages(result)
		all = append(all, messages[i]...)
	}
	if err := w.write(ctx, all); err != nil {
		return err
	}

	var letters []*message
	var refused int64
	for i, result := range b.results {
		if reason, dead := deadLetterReason(result, messages[i]); dead {
			letters = append(letters, deadLetter{topic: w.topics.Dead(), record: result.Record, reason: reason}.message())
			if result.Outcome != record.Failed {
				refused++
			}
		}
	}
	if err := w.write(ctx, letters); err != nil {
		return err
	}

	for _, letter := range letters {
		source := letter.source
		if letter.refusal != nil {
			return fmt.Errorf("topic %q refuses even the smallest dead letter, for %s: %w", letter.topic, source.Place(), letter.refusal)
		}
		// The source alone: a reason can quote the post.
		w.log.Warn("record sent to the dead-letter topic",
			zap.String("topic", source.Topic), zap.Int("partition", source.Partition), zap.Int64("offset", source.Offset))
	}
	w.stats.update(func(s *Stats) {
		s.DeadLetters += int64(len(letters))
		s.RefusedResults += refused
	})
	return nil
}

// deadLetterReason says whether a result needs a dead letter, once its messages are written.
func deadLetterReason(result record.Result, messages []*message) (reason string, dead bool) {
	if result.Outcome == record.Failed {
		return result.Reason, true
	}
	for _, m := range messages {
		if m.refusal != nil {
			return fmt.Sprintf("the result is too large for topic %s (%d bytes)", m.topic, m.size()), true
		}
	}
	return "", false
}

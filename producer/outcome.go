package producer

import (
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
)

// MinMessageBytes is the size that every output topic must take. It holds a
// tombstone or a stub with the longest id, so refusing it is the topic's fault.
const MinMessageBytes = 4000

// settle acts on the broker's answer about a queue's first batch. It returns nil
// if the queue can go on at once, and otherwise an error for cluster.Retry.
func (w *writer) settle(q *queue, outcome error) error {
	code, _ := errors.AsType[kafka.Error](outcome)
	switch {
	case outcome == nil, code == kafka.DuplicateSequenceNumber:
		w.sequencer.advance(q.to, q.at, len(q.batches[0]))
		q.replaceFirst()
		return nil
	case code == kafka.MessageSizeTooLarge, code == kafka.RecordListTooLarge, code == kafka.InvalidRecord:
		if q.sends > 1 {
			// An earlier copy may have landed, and would make another batch with these numbers look like a repeat.
			w.sequencer.fence(q.at.identity)
		}
		return w.refused(q, code)
	case code == kafka.OutOfOrderSequenceNumber, code == kafka.UnknownProducerId:
		// The broker has lost its count, as after truncation or when an id expires.
		w.sequencer.fence(q.at.identity)
		q.replaceFirst(q.batches[0])
	case code == kafka.InvalidProducerEpoch, code == kafka.ProducerFenced, code == kafka.InvalidProducerIDMapping:
		w.sequencer.forget(q.at.identity)
		q.replaceFirst(q.batches[0])
	case code == kafka.UnsupportedCompressionType, code == kafka.UnsupportedForMessageFormat:
		return fmt.Errorf("if the broker takes no compressed batches, set compression to none: %w", outcome)
	}
	return outcome
}

// refused halves a refused batch until the message at fault stands alone, and then finds out whose fault that is.
func (w *writer) refused(q *queue, refusal kafka.Error) error {
	batch := q.batches[0]
	if half := len(batch) / 2; half > 0 {
		q.replaceFirst(batch[:half], batch[half:])
		return nil
	}

	m := batch[0]
	// The size before compression counts, since a topic may store a batch unpacked.
	switch size := batchOverhead + m.encodedSize(); {
	case refusal != kafka.InvalidRecord && size <= MinMessageBytes:
		return cluster.Permanent(fmt.Errorf("the topic refuses a message of only %d bytes, for %s; raise its max.message.bytes: %w",
			size, m.source.Place(), refusal))
	case refusal == kafka.InvalidRecord && m.topic != w.topics.Dead():
		// Results and tombstones all have one form, so a topic that finds one invalid would refuse them all.
		return cluster.Permanent(fmt.Errorf("the topic refuses the message for %s; does it validate schemas? %w", m.source.Place(), refusal))
	}

	w.log.Warn("the broker refused a message", zap.String("topic", m.source.Topic), zap.Int("partition", m.source.Partition),
		zap.Int64("offset", m.source.Offset), zap.Int("bytes", m.size()), zap.Error(refusal))
	if m.fallback != nil {
		if fallback := m.fallback(refusal); fallback != nil {
			*m = *fallback
			q.replaceFirst(batch)
			return nil
		}
	}
	m.refusal = refusal
	q.replaceFirst()
	return nil
}

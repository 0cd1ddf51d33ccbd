// Package producer publishes results to Kafka, and acknowledges a record only
// when all in-sync replicas hold all of its messages.
//
// One batch is written at a time while the next fills, so an outage becomes
// back-pressure. Writes are idempotent: a request that is repeated, or that arrives
// late, lands neither twice nor out of order. kafka-go's Writer is not used, because
// it is not idempotent, its queue is unbounded, and one oversized message fails all
// its neighbours.
//
// From the outside in: batch.go turns results into messages; write.go sorts those
// into a queue for each partition and retries; request.go sends a leader's queues
// together, numbered by identity.go; and outcome.go acts on each answer.
package producer

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

// Producer writes results to the output topics. It holds nothing to close.
type Producer struct {
	// CopyHeaders names the input headers, such as traceparent, that every
	// message and tombstone repeats. Names that start with "suasion-" are never
	// copied. Set it before Publish.
	CopyHeaders []string
	// OnAck, if set, is called just before each record is acknowledged. Set it
	// before Publish.
	OnAck func(record.Source)
	// Compression is one of config.Compressions, and gzip if empty. Set it before Publish.
	Compression string
	// MaxRequestBytes is the largest request that the brokers read, and 64 MiB if
	// zero. A message that needs more counts as refused. Set it before Publish.
	MaxRequestBytes int

	cluster *cluster.Cluster
	topics  Topics
	log     *zap.Logger
	stats   sharedStats

	// writing makes calls of Publish take turns, since they share the sequences.
	writing   sync.Mutex
	sequencer sequencer
	throttle  throttle
}

// New returns a producer. The topics must exist: it creates none.
func New(c *cluster.Cluster, topics Topics, log *zap.Logger) *Producer {
	return &Producer{cluster: c, topics: topics, log: log, throttle: throttle{until: map[int32]time.Time{}}}
}

// Publish writes results until the channel is closed, keeping their order for
// each topic and key. It acknowledges a record, on the caller's goroutine, once
// Kafka has acknowledged all of its messages, and at once if it has none.
//
// Outages are logged and retried, and meanwhile Publish stops taking results. It
// returns nil when everything is acknowledged, ctx's error, or an error that
// retrying cannot fix. After an error, unacknowledged results may or may not
// have been written.
func (p *Producer) Publish(ctx context.Context, results <-chan record.Result) error {
	w, err := p.newWriter()
	if err != nil {
		return err
	}
	defer w.close()

	var filling, writing batch
	written := make(chan error, 1)
	var lingering <-chan time.Time // nil once filling may be written

	ack := func(source record.Source) {
		if p.OnAck != nil {
			p.OnAck(source)
		}
		if source.Ack != nil {
			source.Ack()
		}
	}
	take := func(result record.Result, open bool) {
		switch {
		case !open:
			results = nil
		case result.Outcome != record.Failed && len(result.Messages) == 0:
			ack(result.Record.Source)
		default:
			if pause := linger(result); filling.empty() && pause > 0 {
				lingering = time.After(pause)
			}
			filling.add(result)
		}
	}

	for results != nil || !filling.empty() || !writing.empty() {
		if writing.empty() && !filling.empty() && (lingering == nil || results == nil || filling.full()) {
			writing, filling, lingering = filling, batch{}, nil
			go func(b batch) { written <- w.writeBatch(ctx, b) }(writing)
		}

		intake, cancelled := results, ctx.Done()
		if filling.full() {
			intake = nil
		}
		if !writing.empty() {
			cancelled = nil // the write reports it, and may yet have succeeded
		}
		select {
		case result, open := <-intake:
			take(result, open)
		case <-lingering:
			lingering = nil
		case err := <-written:
			if err != nil {
				return err
			}
			for _, result := range writing.results {
				ack(result.Record.Source)
			}
			writing = batch{}
		case <-cancelled:
			return ctx.Err()
		}
	}
	return nil
}

package consumer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"

	"github.com/suasion/suasion/consumer/internal/decode"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

const (
	peekTimeout = 30 * time.Second
	// peekBytes bounds the records that Peek keeps.
	peekBytes = 16 << 20
)

// Peek returns up to n of the topic's latest committed records, oldest first, and
// fewer if they are very large. It joins no group and commits nothing.
func Peek(ctx context.Context, c *cluster.Cluster, topic string, n int) ([]record.Record, error) {
	fetcher := newFetcher(ctx, c, "")
	defer fetcher.close()
	var latest []record.Record
	err := cluster.RetryFor(ctx, peekTimeout, "reading "+topic, func(ctx context.Context) error {
		latest = nil
		count, err := c.Partitions(ctx, topic)
		if err != nil || n <= 0 {
			return err
		}
		for id := range count {
			tail, err := readTail(ctx, fetcher, cluster.Partition{Topic: topic, ID: id}, n)
			if err != nil {
				return err
			}
			latest = append(latest, tail...)
			slices.SortStableFunc(latest, func(a, b record.Record) int { return a.Source.Timestamp.Compare(b.Source.Timestamp) })
			latest, _ = lastOf(latest, n)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return latest, nil
}

// readTail goes back in growing steps, since the last offsets may hold nothing
// but gaps, markers and aborted records.
func readTail(ctx context.Context, f *fetcher, p cluster.Partition, n int) ([]record.Record, error) {
	earliest, err := listOffset(ctx, f.cluster, p, kafka.FirstOffset)
	if err != nil {
		return nil, err
	}
	end, err := committedEnd(ctx, f.cluster, p)
	if err != nil {
		return nil, err
	}

	var tail []record.Record
	for step, full := int64(n), false; !full && end > earliest; step *= 2 {
		start := max(earliest, end-step)
		var found []record.Record
		err := readOnce(ctx, f, Range{Partition: p, Next: start, End: end}, func(rec record.Record) {
			var trimmed bool
			found, trimmed = lastOf(append(found, rec), n)
			full = full || trimmed
		})
		if err != nil {
			return nil, err
		}
		var enough bool
		tail, enough = lastOf(append(found, tail...), n)
		end, full = start, full || enough
	}
	return tail, nil
}

// readOnce reads a range as Run does, but retries only a damaged batch.
func readOnce(ctx context.Context, f *fetcher, r Range, see func(record.Record)) (err error) {
	records := make(chan record.Record)
	quiet := &consumer{Config: Config{}.withDefaults(), cluster: f.cluster, log: zap.NewNop()}
	reader := quiet.newReader(f, r, newTracker(r.Next), records)
	go func() {
		defer close(records)
		for reader.position < r.End && (err == nil || errors.Is(err, decode.ErrDamaged)) {
			err = reader.step(ctx)
		}
	}()
	for rec := range records {
		rec.Source.Ack()
		rec.Source.Ack = nil
		see(rec)
	}
	return err
}

// lastOf keeps the last n records, or as many as fit in peekBytes. It reports whether there is room for no more.
func lastOf(records []record.Record, n int) (last []record.Record, full bool) {
	first, size := len(records), 0
	for first > 0 && len(records)-first < n && size < peekBytes {
		first--
		size += records[first].Memory()
	}
	return slices.Delete(records, 0, first), len(records)-first == n || size >= peekBytes
}

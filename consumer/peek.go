package consumer

import (
	"context"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

const peekTimeout = 30 * time.Second

// Peek returns up to n of the topic's latest committed records, oldest first.
// It joins no group and commits nothing.
func Peek(ctx context.Context, c *cluster.Cluster, topic string, n int) ([]record.Record, error) {
	var latest []record.Record
	err := cluster.RetryFor(ctx, peekTimeout, "reading "+topic, func(ctx context.Context) error {
		latest = nil
		count, err := c.Partitions(ctx, topic)
		if err != nil || n <= 0 {
			return err
		}
		for id := range count {
			tail, err := readTail(ctx, c, cluster.Partition{Topic: topic, ID: id}, n)
			if err != nil {
				return err
			}
			latest = append(latest, tail...)
			slices.SortStableFunc(latest, func(a, b record.Record) int { return a.Source.Timestamp.Compare(b.Source.Timestamp) })
			latest = lastOf(latest, n)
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
func readTail(ctx context.Context, c *cluster.Cluster, p cluster.Partition, n int) ([]record.Record, error) {
	earliest, err := listOffset(ctx, c, p, kafka.FirstOffset)
	if err != nil {
		return nil, err
	}
	end, err := committedEnd(ctx, c, p)
	if err != nil {
		return nil, err
	}

	var tail []record.Record
	for step := int64(n); len(tail) < n && end > earliest; step *= 2 {
		start := max(earliest, end-step)
		var found []record.Record
		for position := start; position < end; {
			fetched, err := fetchPage(ctx, c, p, position)
			if err != nil {
				return nil, err
			}
			found = lastOf(append(found, fetched.before(end).records...), n)
			position = fetched.next
		}
		tail, end = append(found, tail...), start
	}
	return lastOf(tail, n), nil
}

func lastOf(records []record.Record, n int) []record.Record { return records[max(0, len(records)-n):] }

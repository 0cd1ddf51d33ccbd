package consumer

import (
	"context"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/cluster"
)

// parallelLookups bounds the connections, as each request takes one.
const parallelLookups = 8

// Readable returns what each of a topic's partitions holds now, as far as a reader
// of committed records can get. Like all lookups here, it waits out an outage.
func Readable(ctx context.Context, c *cluster.Cluster, topic string, log *zap.Logger) ([]Range, error) {
	var ranges []Range
	err := cluster.Retry(ctx, log, "listing the offsets of "+topic, func() error {
		count, err := c.Partitions(ctx, topic)
		if err != nil {
			return err
		}
		ranges = make([]Range, count)
		lookups, ctx := errgroup.WithContext(ctx)
		lookups.SetLimit(parallelLookups)
		for id := range count {
			lookups.Go(func() (err error) {
				ranges[id], err = readable(ctx, c, cluster.Partition{Topic: topic, ID: id}, log)
				return err
			})
		}
		return lookups.Wait()
	})
	if err != nil {
		return nil, err
	}
	return ranges, nil
}

func readable(ctx context.Context, c *cluster.Cluster, p cluster.Partition, log *zap.Logger) (Range, error) {
	earliest, err := listOffset(ctx, c, p, kafka.FirstOffset)
	if err != nil {
		return Range{}, err
	}
	// Asked before the committed end, so that a record written in between is not taken for a transaction.
	written, err := listOffset(ctx, c, p, kafka.LastOffset)
	if err != nil {
		return Range{}, err
	}
	end, err := committedEnd(ctx, c, p)
	if err != nil {
		return Range{}, err
	}
	if end < written {
		log.Warn(openTransactionWarning,
			zap.String("topic", p.Topic), zap.Int("partition", p.ID), zap.Int64("offset", end), zap.Int64("log_end", written))
	}
	return Range{Partition: p, Start: earliest, Next: earliest, End: max(earliest, end)}, nil
}

// OffsetAt finds the first record of a readable range whose timestamp is t or
// later. It returns the range's end if there is none.
func OffsetAt(ctx context.Context, c *cluster.Cluster, within Range, t time.Time, log *zap.Logger) (int64, error) {
	// Timestamps are whole milliseconds, and negative ones are the protocol's own codes.
	millis := max(0, t.Add(time.Millisecond-1).UnixMilli())
	var offset int64
	err := cluster.Retry(ctx, log, "finding a time in "+within.Partition.String(), func() (err error) {
		offset, err = listOffset(ctx, c, within.Partition, millis)
		return err
	})
	if offset < 0 {
		offset = within.End
	}
	return min(max(offset, within.Start), within.End), err
}

// Unread is Readable from where the group stopped.
func Unread(ctx context.Context, c *cluster.Cluster, topic, group string, log *zap.Logger) ([]Range, error) {
	var commits map[cluster.Partition]commit
	err := cluster.Retry(ctx, log, readingGroup(group), func() (err error) {
		commits, err = fetchCommits(ctx, c, group)
		return err
	})
	if err != nil {
		return nil, err
	}
	ranges, err := Readable(ctx, c, topic, log)
	if err != nil {
		return nil, err
	}
	for i, r := range ranges {
		stored, ok := commits[r.Partition]
		if !ok {
			continue
		}
		if stored.offset > r.End {
			return nil, fmt.Errorf("group %q is at offset %d of %s, which ends at %d: the log was truncated, or the topic was made anew; "+
				"delete the group to start from the beginning", group, stored.offset, r.Partition, r.End)
		}
		ranges[i].Start, ranges[i].Next = stored.offset, stored.offset
	}
	return ranges, nil
}

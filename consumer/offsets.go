package consumer

import (
	"context"

	"github.com/segmentio/kafka-go"

	"github.com/suasion/suasion/internal/cluster"
)

// listOffset resolves kafka.FirstOffset, kafka.LastOffset to the high watermark,
// or a time in milliseconds to the first record at or after it (-1 if none is).
func listOffset(ctx context.Context, c *cluster.Cluster, p cluster.Partition, which int64) (int64, error) {
	return c.ListOffset(ctx, p, which, kafka.ReadUncommitted)
}

// committedEnd is as far as a reader can get: the high watermark, or the start of an open transaction.
func committedEnd(ctx context.Context, c *cluster.Cluster, p cluster.Partition) (int64, error) {
	return c.ListOffset(ctx, p, kafka.LastOffset, kafka.ReadCommitted)
}

package consumer

import (
	"cmp"
	"context"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

// Scan shows see every record of cfg.Plan: each partition's in order, and partitions side by side.
// It is for a reading with no group. Nothing is committed, so a cancelled scan has nothing to drain.
func Scan(ctx context.Context, c *cluster.Cluster, cfg Config, log *zap.Logger, see func(context.Context, record.Record) error) error {
	err := Run(ctx, c, cfg, log, func(_ context.Context, partitions []<-chan record.Record) error {
		readers, ctx := errgroup.WithContext(ctx)
		for _, records := range partitions {
			readers.Go(func() error { return scanPartition(ctx, records, see) })
		}
		return readers.Wait()
	})
	return cmp.Or(err, ctx.Err())
}

func scanPartition(ctx context.Context, records <-chan record.Record, see func(context.Context, record.Record) error) error {
	for {
		select {
		case r, open := <-records:
			if !open {
				return nil
			}
			if err := see(ctx, r); err != nil {
				return err
			}
			r.Source.Ack()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

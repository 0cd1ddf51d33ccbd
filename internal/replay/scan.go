package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

// maxGap is how many offsets it is cheaper to read through than to start a scan after.
const maxGap = 10_000

// scan shows see every record of the ranges: each partition's in order, and partitions side by side.
func (g *guard) scan(ctx context.Context, ranges []consumer.Range, see func(context.Context, record.Record) error) error {
	plan := consumer.Plan{Ranges: slices.DeleteFunc(slices.Clone(ranges), func(r consumer.Range) bool { return r.Next >= r.End })}
	cfg := g.scans
	cfg.Plan = &plan
	return explainDenial(consumer.Scan(ctx, g.kafka, cfg, g.quietLog, see))
}

// scanAround scans those of the ascending offsets that the input still has, and short gaps between them.
func (w *window) scanAround(ctx context.Context, offsets map[cluster.Partition][]int64, see func(context.Context, record.Record) error) error {
	if len(offsets) == 0 {
		return nil
	}
	logs, err := w.readable(ctx, w.inputs...)
	if err != nil {
		return err
	}
	for {
		var ranges []consumer.Range
		for _, r := range logs {
			left := slices.DeleteFunc(offsets[r.Partition], func(offset int64) bool { return offset < r.Start || offset >= r.End })
			near := 0
			for near < len(left) && (near == 0 || left[near]-left[near-1] <= maxGap) {
				near++
			}
			if near > 0 {
				ranges = append(ranges, consumer.Range{Partition: r.Partition, Start: left[0], Next: left[0], End: left[near-1] + 1})
			}
			offsets[r.Partition] = left[near:]
		}
		if len(ranges) == 0 {
			return nil
		}
		if err := w.scan(ctx, ranges, see); err != nil {
			return err
		}
	}
}

// readable gives what the topics hold now.
func (g *guard) readable(ctx context.Context, topics ...string) ([]consumer.Range, error) {
	ranges := make([][]consumer.Range, len(topics))
	lookups, ctx := errgroup.WithContext(ctx)
	for i, topic := range topics {
		lookups.Go(func() (err error) {
			ranges[i], err = consumer.Readable(ctx, g.kafka, topic, g.quietLog)
			if _, missing := errors.AsType[*cluster.MissingTopicsError](err); missing {
				return nil // a dead letter may outlive its whole topic
			}
			return explainDenial(err)
		})
	}
	err := lookups.Wait()
	return slices.Concat(ranges...), err
}

func explainDenial(err error) error {
	if errors.Is(err, kafka.TopicAuthorizationFailed) {
		return fmt.Errorf("%w; to find later edits and deletions, replay and redrive read the input and output topics, so allow Read on both", err)
	}
	return err
}

// each calls use until the channel is closed.
func each[T any](ctx context.Context, values <-chan T, use func(T) error) error {
	for {
		select {
		case value, open := <-values:
			if !open {
				return nil
			}
			if err := use(value); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

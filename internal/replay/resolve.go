package replay

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
)

// resolve turns two bounds into offsets, none of them past the present end of the log.
func resolve(ctx context.Context, c *cluster.Cluster, topics []string, from, to Bound, log *zap.Logger) ([]consumer.Range, error) {
	if from.time != nil && to.time != nil && from.time.After(*to.time) {
		return nil, fmt.Errorf("--from (%s) is after --to (%s)", from.time.UTC().Format(time.RFC3339), to.time.UTC().Format(time.RFC3339))
	}
	var logs []consumer.Range
	for _, topic := range topics {
		readable, err := consumer.Readable(ctx, c, topic, log)
		if err != nil {
			return nil, err
		}
		logs = append(logs, readable...)
	}
	starts, err := from.locate(ctx, c, topics, logs, log)
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	ends, err := to.locate(ctx, c, topics, logs, log)
	if err != nil {
		return nil, fmt.Errorf("--to: %w", err)
	}

	var ranges []consumer.Range
	for _, r := range logs {
		at := r.Partition
		start, hasStart := starts[at]
		end, hasEnd := ends[at]
		switch {
		case hasStart != hasEnd && from.offsets != nil && to.offsets != nil:
			return nil, fmt.Errorf("only one of --from and --to names %s", at)
		case !hasStart || !hasEnd:
			continue
		case start > end:
			return nil, fmt.Errorf("--from (offset %d) is after --to (offset %d) on %s", start, end, at)
		case end > r.End:
			log.Warn("--to is past the end of the log, so the range ends there", zap.Stringer("partition", at), zap.Int64("end", r.End))
		}
		start, end = min(start, r.End), min(end, r.End)
		ranges = append(ranges, consumer.Range{Partition: at, Start: start, Next: start, End: end})
	}
	return ranges, nil
}

// locate returns the bound's offset in each partition that it covers.
func (b Bound) locate(ctx context.Context, c *cluster.Cluster, topics []string, logs []consumer.Range, log *zap.Logger) (map[cluster.Partition]int64, error) {
	if b.offsets != nil {
		offsets, err := b.qualified(topics)
		for at := range offsets {
			if !slices.ContainsFunc(logs, func(r consumer.Range) bool { return r.Partition == at }) {
				return nil, fmt.Errorf("%s is not a partition of --topic", at)
			}
		}
		return offsets, err
	}

	offsets := map[cluster.Partition]int64{}
	for _, r := range logs {
		switch {
		case b.time != nil:
			offset, err := consumer.OffsetAt(ctx, c, r, *b.time, log)
			if err != nil {
				return nil, err
			}
			offsets[r.Partition] = offset
		case b.text == earliest:
			offsets[r.Partition] = r.Start
		default:
			offsets[r.Partition] = r.End
		}
	}
	return offsets, nil
}

package consumer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"

	"github.com/suasion/suasion/cluster"
	"github.com/suasion/suasion/record"
)

// idleFetchInterval paces a broker that answers "nothing" without waiting.
const idleFetchInterval = 50 * time.Millisecond

// partitionReader delivers one partition in order. It fetches again only when
// the handler has taken all of the last answer, which is what bounds memory.
type partitionReader struct {
	cluster   *cluster.Cluster
	partition partition
	// position is the next offset to fetch, or negative for the earliest.
	position int64
	offsets  *ledger
	status   *Status
	log      *zap.Logger
}

// run returns ctx's error, or one that retrying cannot mend.
func (r *partitionReader) run(ctx context.Context, out chan<- record.Record) error {
	action := "fetching " + r.partition.String()
	if r.position < 0 {
		err := cluster.Retry(ctx, r.log, action, func() (err error) {
			r.position, err = listOffset(ctx, r.cluster, r.partition, kafka.FirstOffset)
			return err
		})
		if err != nil {
			return err
		}
	}
	r.offsets.seek(r.partition, r.position)

	for {
		started := time.Now()
		var fetched page
		err := cluster.Retry(ctx, r.log, action, func() (err error) {
			fetched, err = fetchPage(ctx, r.cluster, r.partition, r.position)
			if errors.Is(err, kafka.OffsetOutOfRange) {
				fetched.next, err = r.findPosition(ctx)
			}
			return err
		})
		if err != nil {
			return err
		}
		if fetched.logEnd > 0 {
			r.offsets.noteLogEnd(r.partition, fetched.logEnd)
		}
		if fetched.next == r.position {
			sleep(ctx, idleFetchInterval-time.Since(started))
		}
		if err := r.deliver(ctx, fetched, out); err != nil {
			return err
		}
	}
}

func (r *partitionReader) deliver(ctx context.Context, fetched page, out chan<- record.Record) error {
	for _, rec := range fetched.records {
		// Checked first, as select would pick at random if the handler is ready too.
		if err := ctx.Err(); err != nil {
			return err
		}
		r.offsets.deliver(r.partition, rec.Source)
		select {
		case out <- rec:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	r.position = fetched.next
	r.offsets.seek(r.partition, r.position)
	return nil
}

// findPosition says where to go on when the position is outside the log.
func (r *partitionReader) findPosition(ctx context.Context) (int64, error) {
	log := r.log.With(zap.String("topic", r.partition.topic), zap.Int("partition", r.partition.id), zap.Int64("offset", r.position))
	earliest, err := listOffset(ctx, r.cluster, r.partition, kafka.FirstOffset)
	if err != nil {
		return 0, err
	}
	if r.position < earliest {
		log.Error("records were deleted before they were read; going on from the earliest left",
			zap.Int64("earliest", earliest), zap.Int64("lost_offsets", earliest-r.position))
		r.status.lost.Add(earliest - r.position)
		return earliest, nil
	}

	end, err := listOffset(ctx, r.cluster, r.partition, kafka.LastOffset)
	switch {
	case err != nil:
		return 0, err
	case r.position <= end:
		return 0, fmt.Errorf("offset %d was refused although the log holds it: %w", r.position, kafka.OffsetOutOfRange)
	case !r.offsets.idle(r.partition):
		// Their acknowledgements would be taken for those of new records at the same offsets.
		return 0, errors.New("the log has shrunk; waiting for the records in progress before starting over")
	}
	log.Error("the log ends before the group's offset, so it was truncated or the topic was made anew; starting over",
		zap.Int64("earliest", earliest), zap.Int64("end", end))
	return earliest, nil
}

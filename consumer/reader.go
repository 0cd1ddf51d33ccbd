package consumer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/suasion/suasion/cluster"
	"github.com/suasion/suasion/record"
)

const (
	// idleFetchInterval paces a broker that answers "nothing" without waiting.
	idleFetchInterval = 50 * time.Millisecond
	// transactionPatience is the time between warnings of a transaction that stays open.
	transactionPatience = 10 * time.Second
	endless             = math.MaxInt64

	openTransactionWarning = "a transaction is open; the records from its start on cannot be read yet"
)

// partitionReader delivers one partition in order. It fetches again only when
// the handler has taken all of the last answer, which is what bounds memory.
type partitionReader struct {
	cluster   *cluster.Cluster
	partition partition
	// position is the next offset to fetch, or negative for the earliest.
	position int64
	// end is the first offset to leave unread, or endless.
	end     int64
	limiter *rate.Limiter
	offsets *ledger
	status  *Status
	log     *zap.Logger
	// warnedAt is the time of the last warning of an open transaction.
	warnedAt time.Time
}

// run returns nil at the end, ctx's error, or one that retrying cannot mend.
func (r *partitionReader) run(ctx context.Context, out chan<- record.Record) error {
	if r.position < 0 {
		err := r.retry(ctx, func() (err error) {
			r.position, err = listOffset(ctx, r.cluster, r.partition, kafka.FirstOffset)
			return err
		})
		if err != nil {
			return err
		}
		// A new group and one whose offsets have expired look alike.
		r.log.Info("the group has no offset here; starting at the earliest", r.place()...)
	}
	r.offsets.seek(r.partition, r.position)

	for r.position < r.end {
		started := time.Now()
		var fetched page
		err := r.retry(ctx, func() (err error) {
			fetched, err = fetchPage(ctx, r.cluster, r.partition, r.position)
			if errors.Is(err, kafka.OffsetOutOfRange) {
				fetched.next, err = r.findPosition(ctx)
			} else if err == nil && fetched.next == r.position {
				err = r.requireEnd(ctx)
			}
			return err
		})
		if err != nil {
			return err
		}
		if fetched.logEnd > 0 {
			r.offsets.noteLogEnd(r.partition, fetched.logEnd)
		}
		r.noteTransaction(fetched.inTransaction && fetched.next == r.position)
		if fetched.next == r.position {
			sleep(ctx, idleFetchInterval-time.Since(started))
		}
		if err := r.deliver(ctx, fetched.before(r.end), out); err != nil {
			return err
		}
	}
	return nil
}

func (r *partitionReader) retry(ctx context.Context, attempt func() error) error {
	return cluster.Retry(ctx, r.log, "fetching "+r.partition.String(), func() error {
		err := attempt()
		if err != nil {
			r.offsets.noteWaiting(r.partition, true)
		}
		return err
	})
}

// noteTransaction keeps a producer's hanging transaction from looking like an idle topic.
func (r *partitionReader) noteTransaction(heldUp bool) {
	if waited := r.offsets.noteWaiting(r.partition, heldUp); min(waited, time.Since(r.warnedAt)) >= transactionPatience {
		r.log.Warn(openTransactionWarning, append(r.place(), zap.Duration("waited", waited))...)
		r.warnedAt = time.Now()
	}
}

func (r *partitionReader) place() []zap.Field {
	return []zap.Field{zap.String("topic", r.partition.topic), zap.Int("partition", r.partition.id), zap.Int64("offset", r.position)}
}

func (r *partitionReader) deliver(ctx context.Context, fetched page, out chan<- record.Record) error {
	for _, rec := range fetched.records {
		if r.limiter != nil {
			sleep(ctx, r.limiter.Reserve().Delay())
		}
		// Checked first, as select would pick at random if the handler is ready too.
		if err := ctx.Err(); err != nil {
			return err
		}
		source := rec.Source
		r.offsets.deliver(r.partition, source)
		rec.Source.Ack = func() { r.offsets.ack(source) }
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
	log := r.log.With(r.place()...)
	earliest, err := listOffset(ctx, r.cluster, r.partition, kafka.FirstOffset)
	if err != nil {
		return 0, err
	}
	if r.position < earliest {
		lost := min(earliest, r.end) - r.position
		log.Error("records were deleted before they were read; going on from the earliest left",
			zap.Int64("earliest", earliest), zap.Int64("lost_offsets", lost))
		r.status.lost.Add(lost)
		return earliest, nil
	}
	if err := r.requireEnd(ctx); err != nil {
		return 0, err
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

// requireEnd keeps a range from waiting for offsets that the log no longer has.
func (r *partitionReader) requireEnd(ctx context.Context) error {
	if r.end == endless {
		return nil
	}
	logEnd, err := listOffset(ctx, r.cluster, r.partition, kafka.LastOffset)
	if err == nil && logEnd < r.end {
		return cluster.Permanent(fmt.Errorf("the log ends at offset %d and the range at %d: it was truncated, or the topic was made anew", logEnd, r.end))
	}
	return err
}

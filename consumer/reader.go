package consumer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

const (
	// idleFetchInterval paces a broker that answers "nothing" without waiting.
	idleFetchInterval = 50 * time.Millisecond
	// transactionWarningInterval is the time between warnings of a transaction that stays open.
	transactionWarningInterval = 10 * time.Second
	// logEndInterval is how stale the lag can be while back-pressure blocks fetching.
	logEndInterval = 2 * time.Second

	openTransactionWarning = "a transaction is open; the records from its start on cannot be read yet"
)

// partitionReader delivers one partition in order. It fetches again only when
// the handler has taken all of the last response, which is what bounds memory.
type partitionReader struct {
	*consumer
	partition cluster.Partition
	// position is the next offset to fetch, or negative for the earliest.
	position int64
	// end is the first offset to leave unread, or unbounded.
	end     int64
	tracker *tracker
	// warnedAt is the time of the last warning of an open transaction.
	warnedAt time.Time
}

// run returns nil at the end, ctx's error, or one that retrying cannot fix.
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
		r.log.Info("the group has no offset here; starting at the earliest", r.logFields()...)
		r.tracker.seek(r.position)
	}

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
			r.tracker.setLogEnd(fetched.logEnd)
		}
		r.reportTransaction(fetched.inTransaction && fetched.next == r.position)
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
			r.tracker.setWaiting(true)
		}
		return err
	})
}

// reportTransaction keeps a producer's hanging transaction from looking like an idle topic.
func (r *partitionReader) reportTransaction(blocked bool) {
	if waited := r.tracker.setWaiting(blocked); min(waited, time.Since(r.warnedAt)) >= transactionWarningInterval {
		r.log.Warn(openTransactionWarning, append(r.logFields(), zap.Duration("waited", waited))...)
		r.warnedAt = time.Now()
	}
}

func (r *partitionReader) logFields() []zap.Field {
	return []zap.Field{zap.String("topic", r.partition.Topic), zap.Int("partition", r.partition.ID), zap.Int64("offset", r.position)}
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
		offset := rec.Source.Offset
		r.tracker.deliver(offset, rec.Source.Timestamp)
		rec.Source.Ack = func() { r.tracker.ack(offset) }
		select {
		case out <- rec:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	r.position = fetched.next
	r.tracker.seek(r.position)
	return nil
}

// findPosition says where to go on when the position is outside the log.
func (r *partitionReader) findPosition(ctx context.Context) (int64, error) {
	log := r.log.With(r.logFields()...)
	earliest, err := listOffset(ctx, r.cluster, r.partition, kafka.FirstOffset)
	if err != nil {
		return 0, err
	}
	if r.position < earliest {
		lost := min(earliest, r.end) - r.position
		log.Error("records were deleted before they were read; going on from the earliest left",
			zap.Int64("earliest", earliest), zap.Int64("lost_offsets", lost))
		r.Status.lost.Add(lost)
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
	case !r.tracker.idle():
		// Their acknowledgements would be taken for those of new records at the same offsets.
		return 0, errors.New("the log has shrunk; waiting for the records in progress before starting over")
	}
	log.Error("the log ends before the group's offset, so it was truncated or the topic was made anew; starting over",
		zap.Int64("earliest", earliest), zap.Int64("end", end))
	return earliest, nil
}

// requireEnd keeps a range from waiting for offsets that the log no longer has.
func (r *partitionReader) requireEnd(ctx context.Context) error {
	if r.end == unbounded {
		return nil
	}
	logEnd, err := listOffset(ctx, r.cluster, r.partition, kafka.LastOffset)
	if err == nil && logEnd < r.end {
		return cluster.Permanent(fmt.Errorf("the log ends at offset %d and the range at %d: it was truncated, or the topic was made anew", logEnd, r.end))
	}
	return err
}

// watchLogEnd keeps the partition's lag current until ctx ends. It may run beside
// run, and leaves outages for that to report.
func (r *partitionReader) watchLogEnd(ctx context.Context) {
	for sleep(ctx, logEndInterval) {
		if end, err := committedEnd(ctx, r.cluster, r.partition); err == nil {
			r.tracker.setLogEnd(end)
		}
	}
}

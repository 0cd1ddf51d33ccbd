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
	// transactionWarningInterval is the time between warnings of a transaction that stays open.
	transactionWarningInterval = 10 * time.Second
	// logEndInterval is how stale the lag can be while back-pressure blocks fetching.
	logEndInterval = 2 * time.Second

	openTransactionWarning = "a transaction is open; the records from its start on cannot be read yet"
)

// partitionReader delivers one partition in order. It fetches again only when the
// handler has taken all of the last response, and waits for no other partition's handler.
type partitionReader struct {
	*consumer
	fetcher   *fetcher
	partition cluster.Partition
	out       chan<- record.Record
	// position is the next offset to fetch, or negative for the earliest.
	position int64
	// end is the first offset to leave unread, or unbounded.
	end     int64
	tracker *tracker
	route   route
	lease   lease

	// What the last fetch showed: where the committed log ends, its largest batch, and the memory to expect of the next.
	logEnd                 int64
	largestBatch, expected int
	servedAt               time.Time
	// damaged counts the fetches that brought a damaged batch at position.
	damaged int
	// warnedAt is the time of the last warning of an open transaction.
	warnedAt time.Time
}

func (c *consumer) newReader(f *fetcher, r Range, t *tracker, out chan<- record.Record) *partitionReader {
	return &partitionReader{consumer: c, fetcher: f, partition: r.Partition, out: out, position: r.Next, end: r.End, tracker: t, lease: lease{budget: f.budget}}
}

// run returns nil at the end, ctx's error, or one that retrying cannot fix.
func (r *partitionReader) run(ctx context.Context) error {
	action := "fetching " + r.partition.String()
	for r.position < r.end {
		err := cluster.Retry(ctx, r.log, action, func() error {
			err := r.step(ctx)
			if err != nil {
				r.tracker.setWaiting(true)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// step fetches once, and delivers what came.
func (r *partitionReader) step(ctx context.Context) error {
	if r.position < 0 {
		earliest, err := r.listOffset(ctx, kafka.FirstOffset)
		if err == nil {
			r.seek(earliest)
			// A new group and one whose offsets have expired look alike.
			r.log.Info("the group has no offset here; starting at the earliest", r.logFields()...)
		}
		return err
	}

	request := ask{partition: r.partition, offset: r.position, maxBytes: fetchBytes, behind: r.position < r.logEnd, servedAt: r.servedAt}
	defer r.lease.shrink(0)
	// A backlog is likely to go on as it began. A partition that may have to wait for records holds nothing.
	if request.behind {
		request.maxBytes = max(fetchBytes, r.largestBatch+r.largestBatch/4)
		if err := r.lease.await(ctx, max(r.expected, request.maxBytes)); err != nil {
			return err
		}
	}
	fetched := r.fetcher.fetch(ctx, &r.route, request)
	switch {
	case errors.Is(fetched.err, kafka.OffsetOutOfRange):
		position, err := r.findPosition(ctx)
		if err == nil {
			r.logEnd = 0
			r.seek(position)
		}
		return err
	case fetched.err != nil:
		// A broker that is down must not keep the budget from the others' partitions.
		r.largestBatch, r.expected = 0, 0
		return fetched.err
	case fetched.throttled || fetched.redirected:
		return nil
	}

	r.logEnd = fetched.LastStableOffset
	r.tracker.setLogEnd(r.logEnd)
	r.reportTransaction(r.position >= r.logEnd && fetched.HighWatermark > r.logEnd)
	if len(fetched.RecordBatches) > 0 {
		r.logEnd, r.largestBatch, r.servedAt = max(r.logEnd, r.position+1), fetched.largestBatch, time.Now()
		return r.deliver(ctx, fetched)
	}
	if fetched.HighWatermark < r.end {
		return r.requireEnd(ctx)
	}
	return nil
}

func (r *partitionReader) seek(position int64) {
	r.position = position
	r.tracker.seek(position)
}

func (r *partitionReader) listOffset(ctx context.Context, which int64) (int64, error) {
	return r.fetcher.listOffset(ctx, r.partition, which, kafka.ReadUncommitted)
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

// findPosition says where to go on when the position is outside the log.
func (r *partitionReader) findPosition(ctx context.Context) (int64, error) {
	log := r.log.With(r.logFields()...)
	earliest, err := r.listOffset(ctx, kafka.FirstOffset)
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

	end, err := r.listOffset(ctx, kafka.LastOffset)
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
	logEnd, err := r.listOffset(ctx, kafka.LastOffset)
	if err == nil && logEnd < r.end {
		return cluster.Permanent(fmt.Errorf("the log ends at offset %d and the range at %d: it was truncated, or the topic was made anew", logEnd, r.end))
	}
	return err
}

// watchLogEnd keeps the partition's lag current until ctx ends. It may run beside
// run, and leaves outages for that to report.
func (r *partitionReader) watchLogEnd(ctx context.Context) {
	for sleep(ctx, logEndInterval) {
		if r.tracker.logEndAge() < logEndInterval {
			continue
		}
		if end, err := r.fetcher.listOffset(ctx, r.partition, kafka.LastOffset, kafka.ReadCommitted); err == nil {
			r.tracker.setLogEnd(end)
		}
	}
}

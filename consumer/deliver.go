package consumer

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/consumer/internal/decode"
	"github.com/suasion/suasion/pipeline/record"
)

const (
	// chunkBytes of records are decoded ahead. A partition that gives up its lease
	// keeps them, so it need not fetch a large batch again for every record.
	chunkBytes = 64 << 10
	// recordOverhead is what a decoded record takes besides its content.
	recordOverhead = 192
	// usualDecoderBytes is room for a decompressor and a record, before either is known.
	usualDecoderBytes = 5 << 20
	// patience is how long a partition keeps its lease from others while its handler takes nothing.
	patience = 250 * time.Millisecond
	// damagedFetches is how often a batch must fail its checksum to count as stored that way.
	damagedFetches = 3
	// offerPause is for a handler that starts to read again before it acknowledges anything.
	offerPause = 5 * time.Second
	// fullPause is how often a large record looks for room with the handler.
	fullPause = 10 * time.Millisecond
)

var errNotTaken = errors.New("the handler is not taking records")

// pageDelivery hands one fetch's records to the handler, within the partition's lease.
type pageDelivery struct {
	*partitionReader
	// cursor holds the fetched bytes. It is nil once they are used up or given up.
	cursor  *decode.Cursor
	fetched int
	// chunk is decoded, and not yet taken.
	chunk      []record.Record
	chunkBytes int
	// peak is the most memory that was needed.
	peak int
}

// deliver may stop early to let other partitions have the memory. The rest is then fetched again.
func (r *partitionReader) deliver(ctx context.Context, fetched page) error {
	d := &pageDelivery{partitionReader: r, fetched: len(fetched.RecordBatches)}
	d.cursor = decode.NewCursor(&fetched.FetchResponseTopicPartition, decode.Options{
		From: r.position, To: r.end, MaxRecordBytes: r.readLimit(), SkipDamaged: r.damaged >= damagedFetches, Reserve: d.reserve,
	})
	start := r.position
	err := d.run(ctx)
	if r.position > start {
		r.damaged = 0
	}
	r.expected = d.peak
	if d.peak > allowanceBytes {
		r.expected += d.peak / 4
	}
	switch {
	case errors.Is(err, errNoRoom):
		r.expected += usualDecoderBytes
		return nil
	case errors.Is(err, errNotTaken):
		r.awaitHandler(ctx)
		return nil
	case errors.Is(err, decode.ErrDamaged):
		r.damaged++
	}
	return err
}

func (d *pageDelivery) reserve(decoding int) error {
	needed := d.fetched + d.chunkBytes + decoding
	d.peak = max(d.peak, needed)
	if !d.lease.grow(needed) {
		return errNoRoom
	}
	return nil
}

func (d *pageDelivery) run(ctx context.Context) error {
	if err := d.reserve(0); err != nil {
		return err
	}
	for d.cursor != nil {
		err := d.decodeChunk()
		next := d.cursor.Position()
		if err != nil {
			d.dropPage()
		}
		if err := d.sendChunk(ctx); err != nil {
			return err
		}
		d.seek(next)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

func (d *pageDelivery) decodeChunk() error {
	for d.chunkBytes < chunkBytes {
		rec, err := d.cursor.Next()
		if err != nil {
			return err
		}
		d.chunk = append(d.chunk, rec)
		d.chunkBytes += rec.Memory() + recordOverhead
	}
	return nil
}

func (d *pageDelivery) dropPage() {
	d.cursor = nil
	d.lease.shrink(d.chunkBytes)
}

func (d *pageDelivery) sendChunk(ctx context.Context) error {
	defer func() {
		clear(d.chunk)
		d.chunk, d.chunkBytes = d.chunk[:0], 0
	}()
	var impatient <-chan time.Time
	ticker := time.NewTicker(patience)
	defer ticker.Stop()

	for _, rec := range d.chunk {
		if d.limiter != nil {
			sleep(ctx, d.limiter.Reserve().Delay())
		}
		if impatient = nil; d.lease.held > 0 {
			ticker.Reset(patience)
			impatient = ticker.C
		}
		if err := d.send(ctx, rec, impatient); err != nil {
			return err
		}
	}
	return nil
}

func (d *pageDelivery) send(ctx context.Context, rec record.Record, impatient <-chan time.Time) error {
	// Checked first, as select would pick at random if the handler is ready too.
	if err := ctx.Err(); err != nil {
		return err
	}
	tracker, offset := d.tracker, rec.Source.Offset
	tracker.deliver(offset, rec.Source.Timestamp)
	rec.Source.Topic, rec.Source.Partition = d.partition.Topic, d.partition.ID
	rec.Source.Ack = func() { tracker.ack(offset) }
	budget, charge := d.lease.budget, d.chargeFor(rec)
	if charge > 0 {
		rec.Source.Ack = sync.OnceFunc(func() {
			budget.unacked.Add(-charge)
			tracker.ack(offset)
		})
	}
	for {
		var lookAgain <-chan time.Time
		out := d.out
		if charge > 0 && budget.handlerIsFull() {
			out, lookAgain = nil, time.After(fullPause)
		}
		select {
		case <-lookAgain:
		case out <- rec:
			budget.unacked.Add(charge)
			if rec.Unread != nil {
				d.log.Error("records cannot be read; one dead letter stands for them", zap.String("topic", d.partition.Topic), zap.Int("partition", d.partition.ID),
					zap.Int64("offset", offset), zap.Int64("last_offset", rec.LastOffset()), zap.String("reason", rec.Fault))
			}
			d.seek(rec.LastOffset() + 1)
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-impatient:
			if !d.lease.wantedByOthers() {
				continue
			}
			if d.dropPage(); d.lease.held > 0 { // the chunk alone is too large to keep
				tracker.withdraw(offset)
				return errNotTaken
			}
		}
	}
}

// chargeFor is what a record counts towards unackedBytes. A plan's records are free, since
// replay's guard keeps one of each partition waiting for the others, which would deadlock.
func (r *partitionReader) chargeFor(rec record.Record) int64 {
	if size := rec.Memory(); size > chunkBytes && r.end == unbounded {
		return int64(size)
	}
	return 0
}

// awaitHandler waits, holding nothing, until another offer may be taken. If the
// handler is busy with a record, its acknowledgement is the sign.
func (r *partitionReader) awaitHandler(ctx context.Context) {
	r.lease.shrink(0)
	for r.lease.budget.handlerIsFull() {
		if !sleep(ctx, patience) {
			return
		}
	}
	if r.tracker.idle() {
		return
	}
	select {
	case <-r.tracker.acked:
	case <-time.After(offerPause):
	case <-ctx.Done():
	}
}

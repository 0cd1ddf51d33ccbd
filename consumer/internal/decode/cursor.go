// Package decode turns the record batches of a fetch into committed records, one
// at a time, so that memory follows neither a batch's size nor what it claims.
//
// franz-go's ProcessFetchPartition decompresses a batch whole and allocates by its
// record and header counts. It is used only for the formats from before Kafka 0.11.
package decode

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/pipeline/record"
)

// ErrDamaged says that a batch fails its checksum. Another fetch may bring it intact.
var ErrDamaged = errors.New("a record batch fails its checksum")

// Options say which records to decode, and within what memory.
type Options struct {
	// From is the first offset to decode, and To the first to leave out.
	From, To int64
	// MaxRecordBytes is the size past which a record is not read.
	MaxRecordBytes int
	// SkipDamaged gives up on a damaged batch at From, rather than return ErrDamaged.
	SkipDamaged bool
	// Reserve is asked before memory is allocated, for the total that the
	// decompressor and the next record need. Next returns its error as it is.
	Reserve func(bytes int) error
}

// Cursor walks one partition's part of a fetch response. Brokers send whole
// batches, aborted ones included, and leave the sorting out to the client.
type Cursor struct {
	options  Options
	rest     []byte
	logEnd   int64
	aborts   *abortFilter
	position int64

	// last is the final offset of the batch that next reads. Between batches next is nil.
	last int64
	next func() (record.Record, error)
}

// NewCursor decodes nothing yet.
func NewCursor(fetched *kmsg.FetchResponseTopicPartition, o Options) *Cursor {
	return &Cursor{
		options: o, rest: fetched.RecordBatches, logEnd: fetched.LastStableOffset,
		aborts: newAbortFilter(fetched.AbortedTransactions), position: o.From,
	}
}

// Position is where to fetch from after the records returned so far, past any
// markers, aborted records and gaps.
func (c *Cursor) Position() int64 { return min(c.position, c.options.To) }

// Next returns the next record, without its topic and partition, or io.EOF. What
// is corrupt or past a limit comes as one record with Unread set. After any error
// only Position may be called.
func (c *Cursor) Next() (record.Record, error) {
	for c.position < c.options.To {
		rec, err := c.advance()
		if fault, ok := errors.AsType[unreadableError](err); ok {
			c.next = nil
			if c.position > c.last {
				continue
			}
			rec, err = unread(c.position, min(c.last, c.options.To-1), 0, fault.Error()), nil
		}
		if err != nil {
			return record.Record{}, err
		}
		if c.position = rec.Source.Offset; c.position < c.options.To {
			c.position = rec.LastOffset() + 1
			return rec, nil
		}
	}
	return record.Record{}, io.EOF
}

// advance reads on to a record at or past the position.
func (c *Cursor) advance() (record.Record, error) {
	for {
		if c.next == nil {
			if err := c.openBatch(); err != nil {
				return record.Record{}, err
			}
			continue
		}
		rec, err := c.next()
		if !errors.Is(err, io.EOF) {
			return rec, err
		}
		// Compaction may have taken the batch's tail, or all of it.
		c.next, c.position = nil, max(c.position, c.last+1)
	}
}

// unreadableError is a fault of the stored batch, which no retry fixes. It wraps
// nothing, so that a decompressor's io.EOF is not taken for the batch's end.
type unreadableError string

func (e unreadableError) Error() string { return string(e) }

func corrupt(cause any) error {
	return unreadableError(fmt.Sprint("the record batch cannot be decoded: ", cause))
}

// unread stands for the offsets from first to last. Its value is not nil, which would be a deletion.
func unread(first, last int64, size int, reason string) record.Record {
	return record.Record{
		Source: record.Source{Offset: first}, Value: []byte{},
		Fault: reason, Unread: &record.Unread{LastOffset: last, Bytes: size},
	}
}

// timestamp returns the zero time for a record that has none (-1 on the wire), and
// for one that RFC 3339 cannot write, as when a producer sent microseconds.
func timestamp(millis int64) time.Time {
	const year10000 = 253402300800000
	if millis < 0 || millis >= year10000 {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}

package consumer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

// page is what one fetch yields.
type page struct {
	records []record.Record
	// next is where to fetch from, past any markers, aborted records and gaps.
	next int64
	// logEnd is where the committed log ended, or zero if the response did not say.
	logEnd int64
	// inTransaction says that the log goes on past logEnd, in an open transaction.
	inTransaction bool
}

// before leaves out whatever lies at or past end.
func (p page) before(end int64) page {
	if i := slices.IndexFunc(p.records, func(r record.Record) bool { return r.Source.Offset >= end }); i >= 0 {
		p.records = p.records[:i]
	}
	p.next = min(p.next, end)
	return p
}

// decodePage keeps the committed records at or past position. Brokers send whole
// batches, aborted ones included, and leave the sorting out to the client.
func decodePage(p cluster.Partition, position int64, partition *fetch.ResponsePartition, appendTimes map[int64]time.Time) (page, error) {
	result := page{next: position, logEnd: partition.LastStableOffset, inTransaction: partition.HighWatermark > partition.LastStableOffset}
	stream, ok := partition.RecordSet.Records.(*protocol.RecordStream)
	if !ok {
		return result, nil
	}

	aborts := newAbortFilter(partition.AbortedTransactions)
	for _, batch := range stream.Records {
		records, err := readBatch(p, batch, appendTimes)
		if err != nil {
			return page{}, fmt.Errorf("decoding the batch at offset %d: %w", result.next, err)
		}
		committed := aborts.admit(batch)
		for _, rec := range records {
			if rec.Source.Offset < result.next {
				continue
			}
			result.next = rec.Source.Offset + 1
			if committed {
				result.records = append(result.records, rec)
			}
		}
		// Compaction can leave a batch with no records at all.
		if based, ok := batch.(interface{ Offset() int64 }); ok {
			result.next = max(result.next, based.Offset()+1)
		}
	}

	// Compaction took this batch's tail, and the decoder does not say where the
	// batch ends. Any step longer than one might pass the start of the next.
	if result.next == position {
		result.next++
	}
	return result, nil
}

// readBatch copies the records out of kafka-go's pooled buffers.
func readBatch(p cluster.Partition, batch protocol.RecordReader, appendTimes map[int64]time.Time) ([]record.Record, error) {
	var appended time.Time
	if batch, ok := batch.(*protocol.RecordBatch); ok {
		appended = appendTimes[batch.BaseOffset]
	}
	var records []record.Record
	for {
		raw, err := batch.ReadRecord()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return nil, err
		}
		key, keyErr := takeBytes(raw.Key)
		value, valueErr := takeBytes(raw.Value)
		if err := cmp.Or(keyErr, valueErr); err != nil {
			return nil, err
		}

		rec := record.Record{
			Source: record.Source{Topic: p.Topic, Partition: p.ID, Offset: raw.Offset, Timestamp: timestamp(cmp.Or(appended, raw.Time))},
			Key:    key,
			Value:  value,
		}
		for _, header := range raw.Headers {
			rec.Headers = append(rec.Headers, record.Header(header))
		}
		records = append(records, rec)
	}
}

// takeBytes keeps null and empty apart.
func takeBytes(pooled protocol.Bytes) ([]byte, error) {
	if pooled == nil {
		return nil, nil
	}
	data, err := protocol.ReadAll(pooled)
	return data, cmp.Or(err, pooled.Close())
}

// timestamp returns the zero time for a record that has none (-1 on the wire), and
// for one that RFC 3339 cannot write, as when a producer sent microseconds.
func timestamp(t time.Time) time.Time {
	if t = t.UTC(); t.Year() < 1970 || t.Year() > 9999 {
		return time.Time{}
	}
	return t
}

// abortFilter follows which producers are inside an aborted transaction.
type abortFilter struct {
	upcoming []fetch.ResponseTransaction // by first offset
	aborting map[int64]bool              // by producer
}

func newAbortFilter(aborted []fetch.ResponseTransaction) *abortFilter {
	slices.SortFunc(aborted, func(a, b fetch.ResponseTransaction) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	return &abortFilter{upcoming: aborted, aborting: map[int64]bool{}}
}

// admit reports whether a batch holds committed data. It must see every batch, in order.
func (f *abortFilter) admit(batch protocol.RecordReader) bool {
	switch batch := batch.(type) {
	case *protocol.ControlBatch:
		f.advance(batch.BaseOffset)
		delete(f.aborting, batch.ProducerID)
		return false
	case *protocol.RecordBatch:
		f.advance(batch.BaseOffset)
		return !batch.Attributes.Transactional() || !f.aborting[batch.ProducerID]
	default: // formats older than transactions
		return true
	}
}

func (f *abortFilter) advance(offset int64) {
	for len(f.upcoming) > 0 && f.upcoming[0].FirstOffset <= offset {
		f.aborting[f.upcoming[0].ProducerID] = true
		f.upcoming = f.upcoming[1:]
	}
}

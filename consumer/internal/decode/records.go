package decode

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/pipeline/record"
)

const (
	// maxBatchBytes bounds the time that a batch takes to decompress. Its memory does not depend on this.
	maxBatchBytes = 4 << 30
	// maxPrefixBytes covers a record's attributes, timestamp and offset.
	maxPrefixBytes = 1 + binary.MaxVarintLen64 + binary.MaxVarintLen32
)

// recordStream reads the records of one batch as they are decompressed.
type recordStream struct {
	cursor *Cursor
	batch  *kmsg.RecordBatch
	in     *bufio.Reader
	// held is the decompressor's memory.
	held int
	// left counts the records still to come, and bytes those seen so far.
	left  int32
	bytes int64
	// previous is the offset of the record before.
	previous int64
}

func (c *Cursor) openRecords(batch *kmsg.RecordBatch) error {
	in, held, err := decompress(kgo.CompressionCodecType(batch.Attributes&codecBits), batch.Records, c.options.Reserve)
	if err != nil {
		return err
	}
	stream := &recordStream{cursor: c, batch: batch, in: bufio.NewReader(in), held: held, left: batch.NumRecords, previous: batch.FirstOffset - 1}
	c.next = stream.next
	return nil
}

func (s *recordStream) next() (record.Record, error) {
	for s.left > 0 {
		s.left--
		source, size, err := s.readPrefix()
		if err != nil {
			return record.Record{}, err
		}
		var rec record.Record
		switch {
		case source.Offset < s.cursor.position:
			if err := s.skip(size); err != nil {
				return record.Record{}, err
			}
			continue
		case size > s.cursor.options.MaxRecordBytes:
			rec, err = s.tooLarge(source, size), s.skip(size)
		default:
			rec, err = s.readFields(source, size)
		}
		return rec, err
	}
	if more, _ := s.in.Peek(1); len(more) > 0 {
		return record.Record{}, corrupt("it holds more than the records that it counts")
	}
	return record.Record{}, io.EOF
}

// readPrefix reads a record up to its key, and gives the size of the rest.
func (s *recordStream) readPrefix() (source record.Source, size int, err error) {
	length, err := binary.ReadVarint(s.in)
	if err != nil {
		return source, 0, corrupt(err)
	}
	if length < 0 || length > math.MaxInt32 {
		return source, 0, corrupt("a record has an impossible length")
	}
	if s.bytes += length; s.bytes > maxBatchBytes {
		return source, 0, unreadableError(fmt.Sprintf("the record batch is over the limit of %d bytes once decompressed", int64(maxBatchBytes)))
	}
	prefix, err := s.in.Peek(int(min(length, maxPrefixBytes)))
	if err != nil {
		return source, 0, corrupt(err)
	}

	fields := kbin.Reader{Src: prefix}
	fields.Int8() // attributes, which are unused
	millis := s.batch.FirstTimestamp + fields.Varlong()
	if s.batch.Attributes&logAppendTime != 0 {
		millis = s.batch.MaxTimestamp
	}
	source = record.Source{Offset: s.batch.FirstOffset + int64(fields.Varint()), Timestamp: timestamp(millis)}
	if !fields.Ok() || source.Offset <= s.previous || source.Offset > s.cursor.last {
		return source, 0, corrupt("a record has an impossible offset")
	}
	s.previous = source.Offset
	used := len(prefix) - len(fields.Src)
	return source, int(length) - used, s.skip(used)
}

// readFields gives the record a buffer of its own, so that it keeps no other record's bytes alive.
func (s *recordStream) readFields(source record.Source, size int) (record.Record, error) {
	options := s.cursor.options
	if err := options.Reserve(s.held + size); err != nil {
		return record.Record{}, err
	}
	fields := kbin.Reader{Src: make([]byte, size)}
	if _, err := io.ReadFull(s.in, fields.Src); err != nil {
		return record.Record{}, corrupt(err)
	}
	rec := record.Record{Source: source, Key: fields.VarintBytes(), Value: fields.VarintBytes()}
	headers := int(fields.Varint())
	if headers < 0 || headers > len(fields.Src)/2 {
		return record.Record{}, corrupt("a record has an impossible number of headers")
	}
	if headers > 0 {
		if size += headers * record.HeaderOverhead; size > options.MaxRecordBytes {
			return s.tooLarge(source, size), nil
		}
		// The headers' names are copied.
		if err := options.Reserve(s.held + size + len(fields.Src)); err != nil {
			return record.Record{}, err
		}
		rec.Headers = make([]record.Header, headers)
		for i := range rec.Headers {
			rec.Headers[i] = record.Header{Key: fields.VarintString(), Value: fields.VarintBytes()}
		}
	}
	if !fields.Ok() || len(fields.Src) > 0 {
		return record.Record{}, corrupt("a record's fields do not add up to its length")
	}
	return rec, nil
}

func (s *recordStream) skip(size int) error {
	if _, err := s.in.Discard(size); err != nil {
		return corrupt(err)
	}
	return nil
}

func (s *recordStream) tooLarge(source record.Source, size int) record.Record {
	rec := unread(source.Offset, source.Offset, size,
		fmt.Sprintf("%d bytes, where at most %d are read (see max_record_bytes)", size, s.cursor.options.MaxRecordBytes))
	rec.Source = source
	return rec
}

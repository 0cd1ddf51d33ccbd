package decode_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy/xerial"
	"github.com/klauspost/compress/zstd"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/consumer/internal/decode"
	"github.com/suasion/suasion/pipeline/record"
)

const maxRecordBytes = 1 << 20

type codec struct {
	id       kgo.CompressionCodecType
	compress func([]byte) []byte
}

var codecs = map[string]codec{
	"none":          {kgo.CodecNone, bytes.Clone},
	"gzip":          franzGo(kgo.CodecGzip, kgo.GzipCompression()),
	"snappy":        franzGo(kgo.CodecSnappy, kgo.SnappyCompression()),
	"framed snappy": {kgo.CodecSnappy, func(src []byte) []byte { return xerial.Encode(nil, src) }},
	"lz4":           franzGo(kgo.CodecLz4, kgo.Lz4Compression()),
	"zstd":          franzGo(kgo.CodecZstd, kgo.ZstdCompression()),
	"streamed zstd": {kgo.CodecZstd, streamZstd},
}

func franzGo(id kgo.CompressionCodecType, which kgo.CompressionCodec) codec {
	compressor, _ := kgo.DefaultCompressor(which)
	return codec{id, func(src []byte) []byte {
		compressed, _ := compressor.Compress(new(bytes.Buffer), src)
		return compressed
	}}
}

// streamZstd writes as Java does at level 22: with no content size, and a claim to a window of 128 MiB.
func streamZstd(src []byte) []byte {
	var out bytes.Buffer
	w, _ := zstd.NewWriter(&out, zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(1))
	_, _ = w.Write(src)
	_ = w.Flush()
	_ = w.Close()
	const windowAt = 5
	out.Bytes()[windowAt] = (27 - 10) << 3
	return out.Bytes()
}

func encodeRecord(r kmsg.Record) []byte {
	body := r.AppendTo(nil)[1:]
	return append(binary.AppendVarint(nil, int64(len(body))), body...)
}

func encodeValues(values ...string) (records []byte) {
	for i, value := range values {
		records = append(records, encodeRecord(kmsg.Record{OffsetDelta: int32(i), Value: []byte(value)})...)
	}
	return records
}

// encodeBatch spans count offsets from first, and claims as many records.
func encodeBatch(first int64, count int32, id kgo.CompressionCodecType, records []byte) []byte {
	batch := kmsg.RecordBatch{FirstOffset: first, Magic: 2, Attributes: int16(id), LastOffsetDelta: count - 1, ProducerID: -1, NumRecords: count, Records: records}
	raw := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(raw[8:], uint32(len(raw)-12))
	binary.BigEndian.PutUint32(raw[17:], crc32.Checksum(raw[21:], crc32.MakeTable(crc32.Castagnoli)))
	return raw
}

func (c codec) batch(first int64, values ...string) []byte {
	return encodeBatch(first, int32(len(values)), c.id, c.compress(encodeValues(values...)))
}

// encodeMessage writes the format of Kafka 0.10.
func encodeMessage(offset int64, id kgo.CompressionCodecType, value []byte) []byte {
	raw := (&kmsg.MessageV1{Offset: offset, Magic: 1, Attributes: int8(id), Timestamp: 1000, Value: value}).AppendTo(nil)
	binary.BigEndian.PutUint32(raw[8:], uint32(len(raw)-12))
	binary.BigEndian.PutUint32(raw[12:], crc32.ChecksumIEEE(raw[16:]))
	return raw
}

// reading is a cursor's whole output.
type reading struct {
	records  []record.Record
	position int64
	// reserved is the most that was reserved.
	reserved int
	err      error
}

func read(o decode.Options, batches ...[]byte) (r reading) {
	o.MaxRecordBytes = maxRecordBytes
	if o.To == 0 {
		o.To = math.MaxInt64
	}
	o.Reserve = func(bytes int) error {
		r.reserved = max(r.reserved, bytes)
		return nil
	}
	cursor := decode.NewCursor(&kmsg.FetchResponseTopicPartition{LastStableOffset: 1000, RecordBatches: slices.Concat(batches...)}, o)
	for {
		rec, err := cursor.Next()
		if r.position = cursor.Position(); err != nil {
			if !errors.Is(err, io.EOF) {
				r.err = err
			}
			return r
		}
		r.records = append(r.records, rec)
	}
}

// want compares with "OFFSET:VALUE" for a record, and "FIRST-LAST unread" for what was not read.
func (r reading) want(t *testing.T, position int64, want ...string) {
	t.Helper()
	var got []string
	for _, rec := range r.records {
		if rec.Unread != nil && rec.Value != nil && rec.Fault != "" {
			got = append(got, fmt.Sprintf("%d-%d unread", rec.Source.Offset, rec.LastOffset()))
		} else {
			got = append(got, fmt.Sprintf("%d:%.20s", rec.Source.Offset, rec.Value))
		}
	}
	if r.err != nil || r.position != position || !slices.Equal(got, want) {
		t.Errorf("got %q up to %d with error %v, want %q up to %d", got, r.position, r.err, want, position)
	}
}

package producer

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Places in a record batch's header, in bytes from its start.
const (
	afterLength    = 12
	checksumAt     = 17
	afterChecksum  = 21
	batchOverhead  = 61
	recordOverhead = 32 // at most, as are the lengths of a header's key and value
	headerOverhead = 10
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	codecs     = map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression().WithLevel(gzip.BestSpeed),
		"snappy": kgo.SnappyCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}
)

// buffers spares each batch the growing of its own.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func recycle(buffer *bytes.Buffer) {
	buffer.Reset()
	buffers.Put(buffer)
}

// newCompressor gives nil for "none".
func newCompressor(name string) (kgo.Compressor, error) {
	codec, ok := codecs[name]
	if !ok {
		return nil, fmt.Errorf("there is no compression named %q", name)
	}
	return kgo.DefaultCompressor(codec)
}

// encodedSize is a little more than the bytes of the message in a batch that is not compressed.
func (m *message) encodedSize() int { return m.size() + recordOverhead + headerOverhead*len(m.headers) }

// encodeBatch gives a record batch with its length in front, as a request holds it.
func encodeBatch(messages []*message, at position, compressor kgo.Compressor) []byte {
	unpacked, packed := buffers.Get().(*bytes.Buffer), buffers.Get().(*bytes.Buffer)
	defer recycle(unpacked)
	defer recycle(packed)
	var r kmsg.Record
	var scratch []byte
	for i, m := range messages {
		r = kmsg.Record{OffsetDelta: int32(i), Key: m.key, Value: m.value, Headers: r.Headers[:0]}
		for _, h := range m.headers {
			r.Headers = append(r.Headers, kmsg.Header{Key: h.Key, Value: h.Value})
		}
		scratch = r.AppendTo(scratch[:0])
		body := scratch[1:] // after a length of zero
		unpacked.Write(binary.AppendVarint(unpacked.AvailableBuffer(), int64(len(body))))
		unpacked.Write(body)
	}
	records := unpacked.Bytes()

	now := time.Now().UnixMilli()
	batch := kmsg.RecordBatch{
		PartitionLeaderEpoch: -1, Magic: 2, FirstTimestamp: now, MaxTimestamp: now,
		ProducerID: at.id, ProducerEpoch: at.epoch, FirstSequence: at.sequence,
		NumRecords: int32(len(messages)), LastOffsetDelta: int32(len(messages) - 1), Records: records,
	}
	if compressor != nil {
		if smaller, codec := compressor.Compress(packed, records); codec != kgo.CodecError && len(smaller) < len(records) {
			batch.Records, batch.Attributes = smaller, int16(codec)
		}
	}
	size := batchOverhead + len(batch.Records)
	batch.Length = int32(size - afterLength)

	framed := batch.AppendTo(binary.BigEndian.AppendUint32(make([]byte, 0, 4+size), uint32(size)))
	encoded := framed[4:]
	binary.BigEndian.PutUint32(encoded[checksumAt:], crc32.Checksum(encoded[afterChecksum:], castagnoli))
	return framed
}

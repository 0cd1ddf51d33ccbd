package decode_test

import (
	"encoding/binary"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/consumer/internal/decode"
)

var plain = codecs["none"]

func TestEveryCodecIsReadFromAnyOffsetWhateverTheBatchsSize(t *testing.T) {
	for name, c := range codecs {
		for _, size := range []int{10, 100 << 10, 900 << 10} {
			values := []string{strings.Repeat("a", size), strings.Repeat("b", size), strings.Repeat("c", size), "d"}
			got := read(decode.Options{From: 11}, c.batch(10, values...))
			if len(got.records) != 3 || got.position != 14 {
				t.Fatalf("%s, %d bytes: %d records up to %d, with error %v", name, size, len(got.records), got.position, got.err)
			}
			for i, rec := range got.records {
				if string(rec.Value) != values[i+1] || rec.Source.Offset != int64(11+i) {
					t.Errorf("%s, %d bytes: record %d differs: %s", name, size, i, rec.Fault)
				}
			}
			if size == 10 && got.reserved > 1<<10 {
				t.Errorf("%s: a small batch reserved %d bytes, so it could wait for large ones", name, got.reserved)
			}
		}
	}
}

func TestARangeEndsInsideABatch(t *testing.T) {
	read(decode.Options{From: 1, To: 2}, plain.batch(0, "a", "b", "c")).want(t, 2, "1:b")
	read(decode.Options{To: 2}, encodeBatch(0, 5, kgo.CodecZstd, []byte("junk"))).want(t, 2, "0-1 unread")
}

func TestARecordPastTheLimitCostsOnlyItself(t *testing.T) {
	for name, c := range codecs {
		t.Run(name, func(t *testing.T) {
			got := read(decode.Options{}, c.batch(0, "a", strings.Repeat("x", 3*maxRecordBytes), "c"))
			got.want(t, 3, "0:a", "1-1 unread", "2:c")
			if size := got.records[1].Unread.Bytes; size < 3*maxRecordBytes {
				t.Errorf("its size is given as %d", size)
			}
		})
	}
}

func TestWhatABatchClaimsIsNotAllocated(t *testing.T) {
	first := encodeValues("a")
	headers := encodeRecord(kmsg.Record{Headers: make([]kmsg.Header, 400_000)})
	claimedHeaders := binary.AppendVarint([]byte{0, 0, 0, 1, 1}, math.MaxInt32)
	for name, c := range map[string]struct {
		id      kgo.CompressionCodecType
		records []byte
		want    []string
	}{
		"records":         {kgo.CodecNone, first, []string{"0:a", "1-2147483646 unread"}},
		"a record's size": {kgo.CodecNone, append(binary.AppendVarint(nil, math.MaxInt32), make([]byte, 20)...), nil},
		"headers":         {kgo.CodecNone, append(binary.AppendVarint(nil, int64(len(claimedHeaders))), claimedHeaders...), nil},
		"empty headers":   {kgo.CodecNone, headers, []string{"0-0 unread", "1-2147483646 unread"}},
		"a snappy block":  {kgo.CodecSnappy, binary.AppendUvarint(nil, 2<<30), nil},
		"a xerial block":  {kgo.CodecSnappy, binary.AppendUvarint([]byte("\x82SNAPPY\x00\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x05"), 2<<30), nil},
		"zstd content":    {kgo.CodecZstd, binary.LittleEndian.AppendUint64([]byte("\x28\xb5\x2f\xfd\xe0"), 1<<40), nil},
		"a second frame":  {kgo.CodecZstd, slices.Concat(codecs["zstd"].compress(first), streamZstd(first)), []string{"0:a", "1-2147483646 unread"}},
		"another codec":   {7, first, nil},
	} {
		t.Run(name, func(t *testing.T) {
			if c.want == nil {
				c.want = []string{"0-2147483646 unread"}
			}
			batches := slices.Concat(encodeBatch(0, math.MaxInt32, c.id, c.records), plain.batch(math.MaxInt32, "next"))
			got, allocated := readMeasured(decode.Options{}, batches)
			got.want(t, math.MaxInt32+1, append(c.want, "2147483647:next")...)
			if allocated > got.reserved+2<<20 {
				t.Errorf("allocated %d bytes, and reserved %d", allocated, got.reserved)
			}
		})
	}
}

func readMeasured(o decode.Options, batches []byte) (got reading, allocated int) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got = read(o, batches)
	runtime.ReadMemStats(&after)
	return got, int(after.TotalAlloc - before.TotalAlloc)
}

func TestACutStreamKeepsTheRecordsBeforeIt(t *testing.T) {
	for name, c := range codecs {
		t.Run(name, func(t *testing.T) {
			records := encodeValues("a", "b", "c")
			cut := encodeBatch(0, 3, c.id, c.compress(records[:len(records)-3]))
			read(decode.Options{}, cut, c.batch(3, "d")).want(t, 4, "0:a", "1:b", "2-2 unread", "3:d")
		})
	}
}

func TestADamagedBatchIsGivenUpOnlyOnRequestAndItsHeaderIsNotTrusted(t *testing.T) {
	damaged := plain.batch(1, "b", "c")
	const lastOffsetDeltaAt = 23
	damaged[lastOffsetDeltaAt] = 0x70

	got := read(decode.Options{SkipDamaged: true}, plain.batch(0, "a"), damaged)
	if !errors.Is(got.err, decode.ErrDamaged) || got.position != 1 {
		t.Errorf("at its first sight: error %v at %d", got.err, got.position)
	}
	read(decode.Options{From: 1, SkipDamaged: true}, damaged, plain.batch(3, "d")).want(t, 3, "1-2 unread")
}

func TestMessagesFromBeforeRecordBatchesAreRead(t *testing.T) {
	gzip := codecs["gzip"]
	set := slices.Concat(encodeMessage(0, 0, []byte("b")), encodeMessage(1, 0, []byte("c")), encodeMessage(2, 0, []byte("d")))
	bomb := encodeMessage(0, 0, make([]byte, 5<<20))
	log := slices.Concat(encodeMessage(4, 0, []byte("a")), encodeMessage(7, gzip.id, gzip.compress(set)), encodeMessage(8, gzip.id, gzip.compress(bomb)), plain.batch(9, "e"))

	read(decode.Options{From: 4}, log).want(t, 10, "4:a", "5:b", "6:c", "7:d", "8-8 unread", "9:e")
	read(decode.Options{From: 7}, log).want(t, 10, "7:d", "8-8 unread", "9:e")
}

// FuzzCursor reads its input as a response, and again as the content of batches whose checksums are right.
func FuzzCursor(f *testing.F) {
	for _, c := range codecs {
		f.Add(c.batch(0, "a", "b"), uint8(c.id), uint8(2), uint8(0))
		f.Add(c.compress(encodeValues("a", strings.Repeat("b", 200<<10))[:300]), uint8(c.id), uint8(2), uint8(1))
		f.Add(c.compress(encodeRecord(kmsg.Record{Key: []byte("k"), Headers: []kmsg.Header{{Key: "h"}}})), uint8(c.id), uint8(1), uint8(0))
		f.Add(c.compress(encodeMessage(0, 0, []byte("a"))), uint8(c.id), uint8(1), uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, codec, count, from uint8) {
		id, records := kgo.CompressionCodecType(codec%5), int32(count)+1
		after := plain.batch(1000, "after")
		for i, batches := range [][]byte{data, append(encodeBatch(0, records, id, data), after...), append(encodeMessage(int64(count), id, data), after...)} {
			got := read(decode.Options{From: int64(from), SkipDamaged: true}, batches)
			next := int64(from)
			for _, rec := range got.records {
				if rec.Source.Offset < next || rec.LastOffset() < rec.Source.Offset || rec.Memory() > 2*maxRecordBytes {
					t.Fatalf("after %d came offsets %d to %d, of %d bytes", next-1, rec.Source.Offset, rec.LastOffset(), rec.Memory())
				}
				next = rec.LastOffset() + 1
			}
			if got.position < next || got.reserved > 64<<20 || got.err != nil && !errors.Is(got.err, decode.ErrDamaged) {
				t.Fatalf("ended at %d after %d, with %d bytes reserved and error %v", got.position, next-1, got.reserved, got.err)
			}
			if i > 0 && (got.position != 1001 || string(got.records[len(got.records)-1].Value) != "after") {
				t.Fatalf("the next batch was not read: ended at %d with error %v", got.position, got.err)
			}
		}
	})
}

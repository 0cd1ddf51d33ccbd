package decode

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// Positions in a record batch. Every format starts with an offset and a length, and has its magic here.
	lengthAt          = 8
	bodyAt            = 12
	magicAt           = 16
	attributesAt      = 21
	lastOffsetDeltaAt = 23

	batchMagic = 2

	// Bits of a batch's attributes.
	codecBits     = 0b111
	logAppendTime = 1 << 3
	transactional = 1 << 4
	control       = 1 << 5

	// maxOffset keeps sums of offsets from overflowing.
	maxOffset = math.MaxInt64 / 2
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// WholeBatches drops the cut batch that may end a response, and measures the largest that is left.
func WholeBatches(batches []byte) (whole []byte, largest int) {
	rest := batches
	for size := batchSize(rest); size > 0; size = batchSize(rest) {
		rest, largest = rest[size:], max(largest, size)
	}
	return batches[:len(batches)-len(rest)], largest
}

// batchSize is zero if the first batch is cut short. After an impossible length, all that is left counts as one.
func batchSize(batches []byte) int {
	if len(batches) <= magicAt {
		return 0
	}
	switch size := bodyAt + int(int32(binary.BigEndian.Uint32(batches[lengthAt:]))); {
	case size <= magicAt:
		return len(batches)
	case size <= len(batches):
		return size
	}
	return 0
}

func firstOffset(batch []byte) int64 { return int64(min(binary.BigEndian.Uint64(batch), maxOffset)) }

// openBatch moves to the next batch. It sets next only if that may hold committed records at or past the position.
func (c *Cursor) openBatch() error {
	size := batchSize(c.rest)
	if size == 0 {
		return io.EOF
	}
	raw := c.rest[:size]
	c.rest = c.rest[size:]
	if raw[magicAt] < batchMagic {
		return c.openMessage(raw)
	}

	var batch kmsg.RecordBatch
	if batch.ReadFrom(raw) != nil || batch.Magic != batchMagic || batch.FirstOffset != firstOffset(raw) ||
		uint32(batch.CRC) != crc32.Checksum(raw[attributesAt:], castagnoli) {
		return c.damaged(raw)
	}
	c.last = batch.FirstOffset + int64(max(0, batch.LastOffsetDelta))
	if committed := c.aborts.admit(&batch); !committed || c.last < c.position {
		c.position = max(c.position, c.last+1)
		return nil
	}
	if c.position = max(c.position, batch.FirstOffset); c.position >= c.options.To {
		return io.EOF
	}
	return c.openRecords(&batch)
}

// damaged gives up on a batch if it may. The header cannot be trusted, so the
// offsets given up end before the next batch and the log's end, whatever it says.
func (c *Cursor) damaged(raw []byte) error {
	if !c.options.SkipDamaged || c.position != c.options.From {
		return ErrDamaged
	}
	c.last = firstOffset(raw)
	if raw[magicAt] >= batchMagic && len(raw) >= lastOffsetDeltaAt+4 {
		c.last += int64(binary.BigEndian.Uint32(raw[lastOffsetDeltaAt:]))
	}
	if len(c.rest) >= lengthAt {
		c.last = min(c.last, firstOffset(c.rest)-1)
	}
	c.last = max(c.position, min(c.last, c.logEnd-1))
	// Whatever follows is fetched again, in case the length was wrong too.
	c.rest = nil
	return unreadableError("the record batch fails its checksum")
}

package decode

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/pipeline/record"
)

const (
	// maxMessageSetBytes is four times what the producers of its day put in one.
	maxMessageSetBytes = 4 << 20
	// messageSetGrowth is how much memory franz-go's records take for each byte of the smallest messages.
	messageSetGrowth = 12
)

// openMessage reads a message from before Kafka 0.11. A compressed one wraps a
// set of others, whose offsets are known only once all of it is decompressed.
func (c *Cursor) openMessage(raw []byte) error {
	if binary.BigEndian.Uint32(raw[bodyAt:]) != crc32.ChecksumIEEE(raw[magicAt:]) {
		return c.damaged(raw)
	}
	c.last = firstOffset(raw) // a wrapper has the offset of its last message
	wrapped := messageSet{reserve: c.options.Reserve}
	decoded, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{Offset: c.position},
		&kmsg.FetchResponseTopicPartition{RecordBatches: raw}, &wrapped, nil)
	if wrapped.err != nil {
		return wrapped.err
	}
	if decoded.Err != nil {
		return corrupt(decoded.Err)
	}
	c.next = func() (record.Record, error) {
		if len(decoded.Records) == 0 {
			return record.Record{}, io.EOF
		}
		message := decoded.Records[0]
		decoded.Records = decoded.Records[1:]
		if message.Offset < c.position || message.Offset > c.last {
			return record.Record{}, corrupt("a record has an impossible offset")
		}
		if err := c.options.Reserve(wrapped.held + len(message.Key) + len(message.Value)); err != nil {
			return record.Record{}, err
		}
		source := record.Source{Offset: message.Offset}
		if message.Attrs.TimestampType() >= 0 {
			source.Timestamp = timestamp(message.Timestamp.UnixMilli())
		}
		return record.Record{Source: source, Key: bytes.Clone(message.Key), Value: bytes.Clone(message.Value)}, nil
	}
	return nil
}

// messageSet is a kgo.Decompressor that keeps to the limit and to the reserved memory.
type messageSet struct {
	reserve func(int) error
	held    int
	err     error
}

func (m *messageSet) Decompress(src []byte, codec kgo.CompressionCodecType) (set []byte, _ error) {
	set, m.err = m.read(src, codec)
	return set, m.err
}

func (m *messageSet) read(src []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	in, _, err := decompress(codec, src, func(held int) error { return m.reserve(held + 2*maxMessageSetBytes) })
	if err != nil {
		return nil, err
	}
	set, err := io.ReadAll(io.LimitReader(in, maxMessageSetBytes+1))
	if err != nil {
		return nil, corrupt(err)
	}
	if len(set) > maxMessageSetBytes {
		return nil, unreadableError(fmt.Sprintf("the message set is over the limit of %d bytes once decompressed", maxMessageSetBytes))
	}
	m.held = len(set) * messageSetGrowth
	return set, m.reserve(m.held)
}

package rig

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// PaddedBatch is one batch with a post for each size, which has a repetitive field of
// that many bytes. As Java's producer does, it compresses the records as they come.
func PaddedBatch(t *testing.T, sizes ...int) []byte {
	t.Helper()
	var compressed bytes.Buffer
	stream, err := zstd.NewWriter(&compressed, zstd.WithWindowSize(2<<20), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	Must(t, err)
	var value, encoded []byte
	padding := strings.Repeat("x", slices.Max(sizes))
	for i, size := range sizes {
		value = fmt.Appendf(value[:0], `{"id": "padded-%d", "text": %q, "padding": "%s"}`, i, Text(1), padding[:size])
		encoded = (&kmsg.Record{OffsetDelta: int32(i), Key: fmt.Append(nil, "padded-", i), Value: value}).AppendTo(encoded[:0])
		_, err = stream.Write(binary.AppendVarint(nil, int64(len(encoded)-1)))
		Must(t, err)
		_, err = stream.Write(encoded[1:])
		Must(t, err)
	}
	Must(t, stream.Close())

	now := time.Now().UnixMilli()
	raw := (&kmsg.RecordBatch{
		PartitionLeaderEpoch: -1, Magic: 2, Attributes: int16(kgo.CodecZstd), LastOffsetDelta: int32(len(sizes) - 1), FirstTimestamp: now, MaxTimestamp: now,
		ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1, NumRecords: int32(len(sizes)), Records: compressed.Bytes(),
	}).AppendTo(nil)
	const lengthAt, crcAt = 8, 17
	binary.BigEndian.PutUint32(raw[lengthAt:], uint32(len(raw)-lengthAt-4))
	binary.BigEndian.PutUint32(raw[crcAt:], crc32.Checksum(raw[crcAt+4:], crc32.MakeTable(crc32.Castagnoli)))
	return raw
}

// ProduceBatch writes an encoded batch as it is.
func (c *Client) ProduceBatch(topic string, partition int, batch []byte) {
	c.t.Helper()
	topics, err := c.Admin.ListTopics(Context(c.t), topic)
	Must(c.t, err)
	request := kmsg.NewPtrProduceRequest()
	request.Topics = []kmsg.ProduceRequestTopic{{
		Topic: topic, TopicID: topics[topic].ID, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: int32(partition), Records: batch}},
	}}
	// A broker decompresses all of a batch before it answers.
	client := c.Connect(kgo.ProduceRequestTimeout(5 * time.Minute))
	defer client.Close()
	response, err := request.RequestWith(c.t.Context(), client.Broker(int(topics[topic].Partitions[int32(partition)].Leader)))
	Must(c.t, err)
	Must(c.t, kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode))
}

// Limited gives the program under the shell's ulimit with these arguments, such as "-n 256".
func (p Program) Limited(t *testing.T, limit string) Program {
	t.Helper()
	path := filepath.Join(t.TempDir(), "suasion")
	Must(t, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nulimit %s && exec '%s' \"$@\"\n", limit, p), 0o700)) //nolint:gosec // a script
	return Program(path)
}

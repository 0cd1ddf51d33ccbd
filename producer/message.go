package producer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/suasion/suasion/pipeline/record"
)

// Headers on every message, tombstones included. Numbers are decimal text.
const (
	HeaderSourceTopic     = "suasion-source-topic"
	HeaderSourcePartition = "suasion-source-partition"
	HeaderSourceOffset    = "suasion-source-offset"
)

// ownHeaderPrefix starts the name of every header that this package writes.
const ownHeaderPrefix = "suasion-"

// message is one Kafka record to write.
type message struct {
	topic      string
	source     record.Source
	key, value []byte
	headers    []record.Header

	// shorter gives a result's value without what a reader can best do without, or nil.
	shorter func(value []byte) []byte
	// fallback, if set, may offer another message when the broker refuses this one.
	fallback func(refusal error) *message
	// refusal is set by write if neither the message nor a fallback was accepted.
	refusal error
}

func (p *Producer) taskMessages(result record.Result) []*message {
	source := result.Record.Source
	copied := slices.Clip(p.copiedHeaders(result.Record))
	messages := make([]*message, len(result.Messages))
	for i, m := range result.Messages {
		key := []byte(cmp.Or(m.Key, result.ID))
		messages[i] = &message{topic: p.topics.Task(m.Task), source: source, key: key, value: m.Value, shorter: withoutQuotes}
		if m.Task == record.Flagged {
			messages[i].shorter = shorterFlag
		}
		messages[i].headers = append(copied, messages[i].ownHeaders()...)
		messages[i].fallback = messages[i].shrink
	}
	return messages
}

func (p *Producer) copiedHeaders(input record.Record) []record.Header {
	var copied []record.Header
	for _, h := range input.Headers {
		if slices.Contains(p.CopyHeaders, h.Key) && !strings.HasPrefix(strings.ToLower(h.Key), ownHeaderPrefix) {
			copied = append(copied, h)
		}
	}
	return copied
}

func sourceHeaders(source record.Source) []record.Header {
	return []record.Header{
		header(HeaderSourceTopic, source.Topic),
		header(HeaderSourcePartition, strconv.Itoa(source.Partition)),
		header(HeaderSourceOffset, strconv.FormatInt(source.Offset, 10)),
	}
}

func header(key, value string) record.Header { return record.Header{Key: key, Value: []byte(value)} }

// partition places a key where Java clients do. Keyless messages follow their
// source partition, which keeps them in order.
func (m *message) partition(partitions []int) int {
	if m.key == nil {
		return partitions[m.source.Partition%len(partitions)]
	}
	return kafka.Murmur2Balancer{}.Balance(kafka.Message{Key: m.key}, partitions...)
}

func (m *message) size() int {
	return record.Record{Key: m.key, Value: m.value, Headers: m.headers}.Size()
}

package producer

import (
	"errors"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/suasion/suasion/pipeline/record"
)

// ownHeaders gives a tombstone its source's time, which any other message has in its value.
func (m *message) ownHeaders() []record.Header {
	if m.value == nil {
		return append(sourceHeaders(m.source), timeHeaders(m.source)...)
	}
	return sourceHeaders(m.source)
}

// timeHeaders is empty for a record with no time.
func timeHeaders(source record.Source) []record.Header {
	if source.Timestamp.IsZero() {
		return nil
	}
	return []record.Header{header(HeaderSourceTimestamp, source.Timestamp.UTC().Format(time.RFC3339Nano))}
}

// SourceOf says which record a message or a tombstone was made from. It is false
// for another program's record. The time is zero for a tombstone from the first
// version, which wrote none.
func SourceOf(message record.Record) (record.Source, bool) {
	headers := headerValues(message.Headers)
	source, ok := parsePlace(headers)
	if !ok {
		return record.Source{}, false
	}
	stamp := headers[HeaderSourceTimestamp]
	if message.Value != nil {
		stamp = gjson.GetBytes(message.Value, "source.timestamp").Str
	}
	source.Timestamp, _ = time.Parse(time.RFC3339Nano, stamp) // the headers are enough without a time
	return source, true
}

// headerValues keeps the last value of each name.
func headerValues(headers []record.Header) map[string]string {
	values := map[string]string{}
	for _, h := range headers {
		values[h.Key] = string(h.Value)
	}
	return values
}

// parsePlace is the reverse of sourceHeaders.
func parsePlace(headers map[string]string) (record.Source, bool) {
	partition, partitionErr := strconv.ParseUint(headers[HeaderSourcePartition], 10, 31)
	offset, offsetErr := strconv.ParseUint(headers[HeaderSourceOffset], 10, 63)
	source := record.Source{Topic: headers[HeaderSourceTopic], Partition: int(partition), Offset: int64(offset)}
	return source, errors.Join(partitionErr, offsetErr) == nil && record.IsTopicName(source.Topic)
}

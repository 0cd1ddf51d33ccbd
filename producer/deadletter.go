package producer

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/suasion/suasion/pipeline/record"
)

// Headers on dead letters. They follow the record's own headers, so where a
// name appears twice the last one is this producer's.
const (
	// HeaderSourceTimestamp is the input record's time, in RFC 3339, if it has one. Tombstones have it too.
	HeaderSourceTimestamp = "suasion-source-timestamp"
	// HeaderReason says why the record failed.
	HeaderReason = "suasion-reason"
	// HeaderFormat is the version of the dead letter's layout.
	HeaderFormat = "suasion-format"
	// HeaderOmitted marks a stub, and lists the parts of the record that the
	// broker would not take: "value" or "key,value,headers".
	HeaderOmitted = "suasion-omitted"
	// HeaderSourceLastOffset marks a stub for records that could not be read, from the source offset to this one.
	HeaderSourceLastOffset = "suasion-source-last-offset"
	// HeaderSourceBytes is the size of a record that was too large to read.
	HeaderSourceBytes = "suasion-source-bytes"
	// HeaderKeyAdded is "true" when the key is not the record's own but its
	// source, as topic/partition/offset.
	HeaderKeyAdded = "suasion-key-added"
)

const (
	deadLetterFormat = "1"
	// maxReasonBytes keeps a reason that quotes the input from making a stub too large.
	maxReasonBytes = 1024

	omitValue = "value"
	omitAll   = "key,value,headers"
)

// deadLetter is a failed record, whole or with parts left out to make it fit.
type deadLetter struct {
	topic    string
	record   record.Record
	reason   string
	omitted  string
	keyAdded bool
}

func (d deadLetter) message() *message {
	source, unread := d.record.Source, d.record.Unread
	if unread != nil {
		d.omitted, d.keyAdded = omitAll, true
	}
	m := &message{topic: d.topic, source: source, key: d.record.Key, value: d.record.Value, fallback: d.fallback}
	if d.omitted != omitAll {
		m.headers = append(m.headers, d.record.Headers...)
	}
	m.headers = append(m.headers, sourceHeaders(source)...)
	m.headers = append(m.headers, timeHeaders(source)...)
	m.headers = append(m.headers, header(HeaderReason, shorten(d.reason)), header(HeaderFormat, deadLetterFormat))
	if d.omitted != "" {
		// A stub has a value, since without one it would read as a deletion.
		m.value = fmt.Appendf(nil, "The broker refused the whole dead letter. Left out: %s. The record (%d bytes) is at %s.",
			d.omitted, d.record.Size(), source.Place())
		m.headers = append(m.headers, header(HeaderOmitted, d.omitted))
	}
	if unread != nil {
		m.value = fmt.Appendf(nil, "The records from %s to offset %d could not be read.", source.Place(), unread.LastOffset)
		m.headers = append(m.headers, header(HeaderSourceLastOffset, strconv.FormatInt(unread.LastOffset, 10)))
		if unread.Bytes > 0 {
			m.headers = append(m.headers, header(HeaderSourceBytes, strconv.Itoa(unread.Bytes)))
		}
	}
	if d.keyAdded {
		m.key = []byte(source.Place())
		m.headers = append(m.headers, header(HeaderKeyAdded, "true"))
	}
	return m
}

// fallback changes a refused dead letter as little as may get it accepted. It
// returns nil when there is nothing more to leave out.
func (d deadLetter) fallback(refusal error) *message {
	switch {
	case errors.Is(refusal, kafka.InvalidRecord) && d.record.Key == nil && !d.keyAdded:
		d.keyAdded = true // a compacted topic requires a key
	case d.omitted == "":
		d.omitted = omitValue
	case d.omitted == omitValue:
		d.omitted, d.keyAdded = omitAll, true
	default:
		return nil
	}
	return d.message()
}

func shorten(reason string) string {
	if len(reason) <= maxReasonBytes {
		return reason
	}
	const ellipsis = "..."
	return strings.ToValidUTF8(reason[:maxReasonBytes-len(ellipsis)], "") + ellipsis
}

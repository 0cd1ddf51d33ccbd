// Package record holds the values that cross between Kafka and the pipeline,
// so that neither side imports the other.
package record

import (
	"encoding/json"
	"fmt"
	"regexp"
	"time"
)

// Source says where a record came from, and how to acknowledge it there. A
// record read from a file has no Topic, and its Offset is the line number.
type Source struct {
	Topic     string `json:"topic"`
	Partition int    `json:"partition"`
	Offset    int64  `json:"offset"`
	// Timestamp is zero where the record has none, or one that RFC 3339 cannot write.
	Timestamp time.Time `json:"timestamp,omitzero"`
	// Ack tells the consumer that the record is finished, so that its offset may
	// be committed. Any goroutine may call it. Only a Kafka consumer sets it.
	Ack func() `json:"-"`
}

// Place is topic/partition/offset.
func (s Source) Place() string { return fmt.Sprintf("%s/%d/%d", s.Topic, s.Partition, s.Offset) }

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// IsTopicName applies Kafka's rule.
func IsTopicName(name string) bool { return topicName.MatchString(name) && name != "." && name != ".." }

// Header is one Kafka record header.
type Header struct {
	Key   string
	Value []byte
}

// Record is one input. A nil Value is a tombstone; an empty one is not.
type Record struct {
	Source  Source
	Key     []byte
	Value   []byte
	Headers []Header
	// Fault is the error of a reader that could not make a Value.
	Fault string
	// Unread, if set, says that this only stands for records that Kafka holds. Fault says why.
	Unread *Unread
}

// Unread describes records that are corrupt, or too large to read. They start at Source.Offset.
type Unread struct {
	LastOffset int64
	// Bytes is the size of a single record that is too large, and otherwise zero.
	Bytes int
}

// LastOffset is Source.Offset, unless the record stands for several.
func (r Record) LastOffset() int64 {
	if r.Unread != nil {
		return r.Unread.LastOffset
	}
	return r.Source.Offset
}

// HeaderOverhead is the memory that even an empty header takes.
const HeaderOverhead = 40

// Memory is Size with the headers' overhead.
func (r Record) Memory() int { return r.Size() + len(r.Headers)*HeaderOverhead }

// Size counts the bytes of the key, the value and the headers.
func (r Record) Size() int {
	size := len(r.Key) + len(r.Value)
	for _, h := range r.Headers {
		size += len(h.Key) + len(h.Value)
	}
	return size
}

// Outcome is how a record ended.
type Outcome string

// Every record ends in exactly one of these.
const (
	Scored  Outcome = "scored"
	Skipped Outcome = "skipped"
	Deleted Outcome = "deleted"
	Failed  Outcome = "failed"
)

// Cause is the kind of reason for an outcome. There are few, so they can label a metric.
type Cause string

// The causes, by outcome. Scored has none.
const (
	NoText   Cause = "no text"
	NoTask   Cause = "no task applies"
	NotAPost Cause = "not a post"
	Foreign  Cause = "another language"
	// ControlFrame is a stream's own error, notice or keep-alive.
	ControlFrame    Cause = "control frame"
	AccountHidden   Cause = "account hidden"
	AccountRestored Cause = "account restored"

	NullValue      Cause = "null value"
	DeletionEvent  Cause = "deletion event"
	AccountRemoved Cause = "account removed"

	Unreadable Cause = "unreadable"
	TooLarge   Cause = "too large"
	Inference  Cause = "inference"
)

// SkippedList takes the place of the task name in the message for a Foreign post or an account event.
const SkippedList = "skipped"

// Flagged takes the place of the task name in the one message that has all of a high-priority post's answers.
const Flagged = "flagged"

// DeadLetters is the suffix of the topic for Failed records. SkippedList, Flagged and the
// task names are the suffixes of the other output topics.
const DeadLetters = "dead"

// Message is one task's output. A nil Value is a tombstone.
type Message struct {
	Task string
	// Key, if set, replaces the result's ID as the key, as when an edit deletes an earlier id.
	Key   string
	Value []byte
}

// IsAnswer reports whether the message holds a task's answer.
func (m Message) IsAnswer() bool { return m.Value != nil && m.Task != SkippedList && m.Task != Flagged }

// Result is the pipeline's whole output for one record.
type Result struct {
	Record  Record
	ID      string
	Outcome Outcome
	// Cause and Reason explain every outcome but Scored.
	Cause  Cause
	Reason string
	// Author is whose post or account it is, if the record says so.
	Author string
	// Fields holds the input's fields that are copied to each message, by path.
	Fields map[string]json.RawMessage
	// Priority is the highest of the multi-label tasks' priorities. It is nil if no such task answered.
	Priority *float64
	// Replaced holds the ids of the post's earlier versions. Messages has their tombstones.
	Replaced []string
	// Text is what the offsets in Messages index.
	Text string
	// Messages is empty for Failed, and for most that are Skipped.
	Messages []Message
}

// Flag gives the value of the message for Flagged, or nil if the post is not flagged.
func (r Result) Flag() []byte {
	for _, m := range r.Messages {
		if m.Task == Flagged && m.Value != nil {
			return m.Value
		}
	}
	return nil
}

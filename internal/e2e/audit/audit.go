// Package audit judges what the service published against what it was given.
// It knows the message format from the documentation alone, and imports none of
// the service's code.
package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Partition names one partition.
type Partition struct {
	Topic string
	ID    int32
}

// Source is the place of an input record.
type Source struct {
	Partition
	Offset int64
}

func (s Source) String() string { return fmt.Sprintf("%s/%d/%d", s.Topic, s.ID, s.Offset) }

// PlaceOf gives a record's own place.
func PlaceOf(r *kgo.Record) Source { return Source{Partition{r.Topic, r.Partition}, r.Offset} }

// SourceOf gives the input record that a message's headers name.
func SourceOf(message *kgo.Record) (Source, error) {
	partition, partitionErr := strconv.ParseInt(Header(message, "suasion-source-partition"), 10, 32)
	offset, offsetErr := strconv.ParseInt(Header(message, "suasion-source-offset"), 10, 64)
	return Source{Partition{Header(message, "suasion-source-topic"), int32(partition)}, offset}, errors.Join(partitionErr, offsetErr)
}

// Header gives the last header of that name, or "".
func Header(r *kgo.Record, name string) (value string) {
	for _, header := range r.Headers {
		if header.Key == name {
			value = string(header.Value)
		}
	}
	return value
}

// ByTask holds the messages of each task's topic, each partition in offset order.
type ByTask map[string][]*kgo.Record

// Output is everything that was published. Every task must apply to every post.
type Output struct {
	Answers ByTask
	Dead    []*kgo.Record
}

// Report is the findings. Each list describes one kind of broken promise.
type Report struct {
	// Records counts the input, Deleted the posts whose last record deletes
	// them, and Messages the output.
	Records, Deleted, Messages int
	// Duplicates counts messages that repeat a source on their topic, and
	// Reordered those that follow a later one about the same post. A crash allows both.
	Duplicates, Reordered int

	// Lost is each message that an input record called for and did not get.
	Lost []string
	// Undeleted is each deleted post whose highest source offset on a topic is not a tombstone.
	Undeleted []string
	// Wrong is each message that answers no committed input, or not as that input requires.
	Wrong []string
	// Stale is each message that is the last for its id on a topic, though another has a higher
	// source offset. Compaction would keep it.
	Stale []Source
}

func (r Report) String() string {
	return fmt.Sprintf("%d records (%d posts deleted), %d messages: %d lost, %d not deleted, %d wrong, %d duplicates, %d after a later one, %d of those last",
		r.Records, r.Deleted, r.Messages, len(r.Lost), len(r.Undeleted), len(r.Wrong), r.Duplicates, r.Reordered, len(r.Stale))
}

// AtLeastOnce gives an error unless the promises that survive any fault were kept.
func (r Report) AtLeastOnce() error {
	return errors.Join(summarise("lost", r.Lost), summarise("not deleted", r.Undeleted), summarise("wrong", r.Wrong))
}

// ExactlyOnce is AtLeastOnce with no duplicate and nothing out of order.
func (r Report) ExactlyOnce() error {
	if r.Duplicates > 0 || r.Reordered > 0 {
		return errors.Join(r.AtLeastOnce(), fmt.Errorf("%d duplicates and %d messages out of order", r.Duplicates, r.Reordered))
	}
	return r.AtLeastOnce()
}

func summarise(kind string, findings []string) error {
	if len(findings) == 0 {
		return nil
	}
	return fmt.Errorf("%d %s, such as %q", len(findings), kind, findings[:min(3, len(findings))])
}

// maxTokens is the documented limit on a record. Each word, and each line, is at least one token.
const maxTokens = 131_072

type kind int

const (
	post kind = iota
	deletion
	unreadable
)

// input is what a record asks of the service.
type input struct {
	source Source
	kind   kind
	id     string
	value  []byte
}

func classify(r *kgo.Record) input {
	var fields struct{ ID, Text string }
	switch {
	case r.Value == nil:
		return input{PlaceOf(r), deletion, string(r.Key), nil}
	case json.Unmarshal(r.Value, &fields) != nil, len(strings.Fields(fields.Text))+strings.Count(fields.Text, "\n") > maxTokens:
		return input{PlaceOf(r), unreadable, string(r.Key), r.Value}
	}
	return input{PlaceOf(r), post, fields.ID, r.Value}
}

// Compare audits the output for the records, which are in offset order within
// each partition. All the records about one post must be in one partition.
func Compare(records []*kgo.Record, output Output) Report {
	report := Report{Records: len(records)}
	var readable, broken []input
	deleted := map[string]bool{}
	for _, r := range records {
		in := classify(r)
		switch in.kind {
		case unreadable:
			broken = append(broken, in)
			continue
		case deletion:
			deleted[in.id] = true
		case post:
			delete(deleted, in.id)
		}
		readable = append(readable, in)
	}
	report.Deleted = len(deleted)

	for task, messages := range output.Answers {
		newest := report.match(task, readable, messages, func(in input, m *kgo.Record) bool { return answers(task, in, m) })
		for id, m := range Latest(messages) {
			if source, _ := SourceOf(m); source.Offset < newest[id].source.Offset {
				report.Stale = append(report.Stale, PlaceOf(m))
			}
		}
		for id := range deleted {
			if last, ok := newest[id]; !ok || last.kind != deletion {
				report.Undeleted = append(report.Undeleted, fmt.Sprintf("%s on %s", id, task))
			}
		}
	}
	report.match("dead", broken, output.Dead, func(in input, m *kgo.Record) bool {
		return string(m.Value) == string(in.value) && Header(m, "suasion-reason") != ""
	})
	return report
}

// Latest gives the last of one topic's messages for each key, which is what compaction keeps.
func Latest(messages []*kgo.Record) map[string]*kgo.Record {
	latest := map[string]*kgo.Record{}
	for _, m := range messages {
		latest[string(m.Key)] = m
	}
	return latest
}

// match pairs one topic's messages with the inputs that each need one there. It
// gives, for each id, the answered input with the highest offset.
func (r *Report) match(topic string, inputs []input, messages []*kgo.Record, fits func(input, *kgo.Record) bool) map[string]input {
	bySource := make(map[Source]input, len(inputs))
	for _, in := range inputs {
		bySource[in.source] = in
	}
	answered, newest := map[Source]bool{}, map[string]input{}
	r.Messages += len(messages)
	for _, m := range messages {
		source, err := SourceOf(m)
		in, expected := bySource[source]
		if err != nil || !expected || string(m.Key) != in.id || !fits(in, m) {
			r.Wrong = append(r.Wrong, fmt.Sprintf("%s, from %s", PlaceOf(m), source))
			continue
		}
		if answered[source] {
			r.Duplicates++
		}
		answered[source] = true
		if last, ok := newest[in.id]; ok && last.source.Offset > source.Offset {
			r.Reordered++
		} else {
			newest[in.id] = in
		}
	}
	for _, in := range inputs {
		if !answered[in.source] {
			r.Lost = append(r.Lost, fmt.Sprintf("%s on %s", in.source, topic))
		}
	}
	return newest
}

func answers(task string, in input, m *kgo.Record) bool {
	if in.kind == deletion {
		return m.Value == nil
	}
	var answer struct {
		ID, Task, Outcome string
		Source            struct {
			Topic     string
			Partition int32
			Offset    int64
		}
	}
	return json.Unmarshal(m.Value, &answer) == nil && answer.ID == in.id && answer.Task == task && answer.Outcome == "scored" &&
		Source{Partition{answer.Source.Topic, answer.Source.Partition}, answer.Source.Offset} == in.source
}

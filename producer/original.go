package producer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/suasion/suasion/pipeline/record"
)

// StubError says that a dead letter holds only a pointer to its record.
type StubError struct {
	Source record.Source
	// Omitted is the value of HeaderOmitted.
	Omitted string
	// LastOffset is past Source.Offset where the stub stands for several records.
	LastOffset int64
	// Bytes is the size of a record that was too large to read, and otherwise zero.
	Bytes int
}

func (e *StubError) Error() string {
	if e.LastOffset > e.Source.Offset {
		return fmt.Sprintf("it is a stub for the records from %s to offset %d, which could not be read", e.Source.Place(), e.LastOffset)
	}
	return fmt.Sprintf("it is a stub for %s, without that record's %s", e.Source.Place(), e.Omitted)
}

var errNotADeadLetter = errors.New("it is not a dead letter: its suasion- headers are missing or damaged")

// Original returns the record that a dead letter was made from, with its own
// source, key and headers. For a stub it returns a *StubError. No error
// quotes the record.
func Original(letter record.Record) (record.Record, error) {
	// The record's own headers may have the same names, so ours start at the last source topic.
	own := len(letter.Headers) - 1
	for own >= 0 && letter.Headers[own].Key != HeaderSourceTopic {
		own--
	}
	if own < 0 {
		return record.Record{}, errNotADeadLetter
	}
	added := headerValues(letter.Headers[own:])
	if format := added[HeaderFormat]; format != "" && format != deadLetterFormat {
		return record.Record{}, errors.New("it is in a dead-letter format that this version does not know")
	}

	source, placed := parsePlace(added)
	last, lastErr := strconv.ParseUint(cmp.Or(added[HeaderSourceLastOffset], added[HeaderSourceOffset]), 10, 63)
	size, sizeErr := strconv.ParseUint(cmp.Or(added[HeaderSourceBytes], "0"), 10, 63)
	timestamp, err := time.Parse(time.RFC3339Nano, cmp.Or(added[HeaderSourceTimestamp], time.Time{}.Format(time.RFC3339)))
	if !placed || errors.Join(lastErr, sizeErr, err) != nil || added[HeaderFormat] == "" {
		return record.Record{}, errNotADeadLetter
	}
	source.Timestamp = timestamp

	switch omitted := added[HeaderOmitted]; omitted {
	case "":
	case omitValue, omitAll:
		return record.Record{}, &StubError{Source: source, Omitted: omitted, LastOffset: int64(last), Bytes: int(size)}
	default:
		return record.Record{}, errNotADeadLetter
	}
	original := record.Record{Source: source, Key: letter.Key, Value: letter.Value}
	if own > 0 {
		original.Headers = slices.Clone(letter.Headers[:own])
	}
	if added[HeaderKeyAdded] == "true" {
		original.Key = nil
	}
	return original, nil
}

package producer

import (
	"encoding/json"
	"slices"

	"github.com/suasion/suasion/pipeline/record"
)

// maxKeptHeaderBytes is far more than a trace needs. Copied headers beyond it are the first thing to go.
const maxKeptHeaderBytes = 1024

// shrink is a result's or a tombstone's fallback. It leaves out what a reader can
// do without, and returns nil when there is nothing more of that.
func (m message) shrink(error) *message {
	own := m.ownHeaders()
	copied := m.headers[:slices.IndexFunc(m.headers, func(h record.Header) bool { return h.Key == HeaderSourceTopic })]
	if len(copied) > 0 && (m.value == nil || record.Record{Headers: copied}.Size() > maxKeptHeaderBytes) {
		m.headers = append(own, header(HeaderOmitted, "headers"))
	} else if m.value = m.shorter(m.value); m.value == nil {
		return nil
	}
	m.fallback = m.shrink
	return &m
}

// withoutQuotes empties the text of each span, or gives nil if there is none to
// empty. Spans overlap, so they can quote a text many times over.
func withoutQuotes(value []byte) []byte {
	const marker = "quotes_omitted"
	var fields map[string]json.RawMessage
	var spans []map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil || fields[marker] != nil || json.Unmarshal(fields["spans"], &spans) != nil || len(spans) == 0 {
		return nil
	}
	for _, span := range spans {
		span["text"] = json.RawMessage(`""`)
	}
	// What was just parsed can be written.
	fields["spans"], _ = json.Marshal(spans)
	fields[marker] = json.RawMessage("true")
	shorter, _ := json.Marshal(fields)
	return shorter
}

// shorterFlag leaves out a flagged message's quotes, and then its text and spans, so that
// no post stays out of the review queue by being long. It gives nil when all those are gone.
func shorterFlag(value []byte) []byte {
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil || fields["text"] == nil {
		return nil
	}
	quoted := false
	var withSpans []string
	for name, field := range fields {
		var answer struct{ Spans []struct{} }
		if name == "fields" || json.Unmarshal(field, &answer) != nil || answer.Spans == nil {
			continue
		}
		withSpans = append(withSpans, name)
		if shorter := withoutQuotes(field); shorter != nil {
			fields[name], quoted = shorter, true
		}
	}
	if !quoted {
		for _, name := range append(withSpans, "text") {
			delete(fields, name)
		}
		fields["text_omitted"] = json.RawMessage("true")
	}
	shorter, _ := json.Marshal(fields)
	return shorter
}

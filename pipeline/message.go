package pipeline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/suasion/suasion/internal/extract"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/pipeline/record"
)

// Schema is the version of the output messages.
const Schema = 1

// Envelope is the fields that every message has. Source is nil for a record from a file.
type Envelope struct {
	Schema  int                        `json:"schema"`
	ID      string                     `json:"id"`
	Outcome record.Outcome             `json:"outcome"`
	Reason  record.Cause               `json:"reason,omitempty"`
	Task    string                     `json:"task,omitempty"`
	Model   string                     `json:"model,omitempty"`
	Source  *record.Source             `json:"source,omitempty"`
	Fields  map[string]json.RawMessage `json:"fields,omitempty"`
	// OffsetUnit is set if the answer has offsets, and Text too if they index no field of the record.
	OffsetUnit text.Unit `json:"offset_unit,omitempty"`
	Text       string    `json:"text,omitempty"`
}

func newEnvelope(source record.Source, post extract.Post, outcome record.Outcome) Envelope {
	envelope := Envelope{Schema: Schema, ID: post.ID, Outcome: outcome, Fields: post.Fields}
	if source.Topic != "" {
		envelope.Source = &source
	}
	return envelope
}

func foreignMessage(source record.Source, post extract.Post) ([]byte, error) {
	envelope := newEnvelope(source, post, record.Skipped)
	envelope.Reason = record.Foreign
	return Marshal(envelope)
}

// encodedAnswer is the part of a message that depends on the post's content alone.
type encodedAnswer struct {
	fields     []byte // a JSON object
	given      []string
	hasOffsets bool
}

type answers []encodedAnswer

func encodeAnswer(answer task.Answer) (encodedAnswer, error) {
	fields, err := Marshal(answer)
	return encodedAnswer{fields, answer.PredictedLabels(), answer.HasOffsets()}, err
}

func (p *Pipeline) message(source record.Source, post extract.Post, taskName, modelID string, answer encodedAnswer) ([]byte, error) {
	envelope := newEnvelope(source, post, record.Scored)
	envelope.Task, envelope.Model = taskName, modelID
	if answer.hasOffsets {
		envelope.OffsetUnit = p.options.Task.OffsetUnit
		if post.Rebuilt {
			envelope.Text = post.Text
		}
	}
	common, err := Marshal(envelope)
	if err != nil {
		return nil, err
	}
	// {common} and {own} become {common,own}.
	common[len(common)-1] = ','
	return append(common, answer.fields[1:]...), nil
}

// JSON allows these control characters unescaped, and terminals obey them.
var terminalControls = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

// Marshal gives one line of JSON that is safe to print on a terminal.
func Marshal(value any) ([]byte, error) {
	line, err := json.Marshal(value)
	if bytes.IndexByte(line, 0x7f) < 0 && bytes.IndexByte(line, 0xc2) < 0 {
		return line, err
	}
	return terminalControls.ReplaceAllFunc(line, func(control []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, bytes.Runes(control)[0])
	}), err
}

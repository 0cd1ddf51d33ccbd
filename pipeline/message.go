package pipeline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/suasion/suasion/pipeline/extract"
	"github.com/suasion/suasion/pipeline/task"
	"github.com/suasion/suasion/record"
)

// Schema is the version of the output messages.
const Schema = 1

// Envelope is the fields that every message has. Source is nil for a record from a file.
type Envelope struct {
	Schema  int                        `json:"schema"`
	ID      string                     `json:"id"`
	Outcome record.Outcome             `json:"outcome"`
	Task    string                     `json:"task"`
	Model   string                     `json:"model"`
	Source  *record.Source             `json:"source,omitempty"`
	Fields  map[string]json.RawMessage `json:"fields,omitempty"`
}

func message(source record.Source, post extract.Post, taskName, modelID string, answer task.Answer) ([]byte, error) {
	envelope := Envelope{Schema: Schema, ID: post.ID, Outcome: record.Scored, Task: taskName, Model: modelID, Fields: post.Fields}
	if source.Topic != "" {
		envelope.Source = &source
	}
	common, err := Marshal(envelope)
	if err != nil {
		return nil, err
	}
	own, err := Marshal(answer)
	if err != nil {
		return nil, err
	}
	// {common} and {own} become {common,own}.
	common[len(common)-1] = ','
	return append(common, own[1:]...), nil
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

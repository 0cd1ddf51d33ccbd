package pipeline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline/record"
)

// Schema is the version of the output messages.
const Schema = 1

// listed adds the message on the skipped topic that gives the result's outcome and cause.
func listed(result record.Result, in extracted) record.Result {
	value, err := envelope{}.marshal(result, nil)
	if err != nil {
		return in.failed(record.Unreadable, err)
	}
	result.Messages = []record.Message{{Task: record.SkippedList, Value: value}}
	return result
}

// replacedTombstones deletes a post's earlier versions from every topic that may hold them.
func replacedTombstones(ids, outputs []string) (tombstones []record.Message) {
	for _, id := range ids {
		for _, output := range outputs {
			tombstones = append(tombstones, record.Message{Task: output, Key: id})
		}
		tombstones = append(tombstones, record.Message{Task: record.SkippedList, Key: id})
	}
	return tombstones
}

// encodedAnswer is the part of a message that depends on the post's content alone.
type encodedAnswer struct {
	task       string
	fields     []byte // a JSON object
	labels     []string
	hasOffsets bool
	priority   *float64
}

type answers []encodedAnswer

// priority is the highest of the answers', or nil if none has one.
func (found answers) priority() (highest *float64) {
	for _, a := range found {
		if a.priority != nil && (highest == nil || *a.priority > *highest) {
			highest = new(*a.priority) // a copy, since the cache shares its answers
		}
	}
	return highest
}

// errUnwritable is the fault of an answer that JSON cannot hold, such as a score that is not a number.
var errUnwritable = errors.New("the answer cannot be written")

func encodeAnswer(t *task.Task, answer task.Answer) (encodedAnswer, error) {
	fields, err := t.Marshal(answer)
	if err != nil {
		return encodedAnswer{}, fmt.Errorf("%w: %w", errUnwritable, err)
	}
	encoded := encodedAnswer{task: t.Name, fields: escapeControls(fields), labels: answer.PredictedLabels(), hasOffsets: answer.HasOffsets()}
	if labels, ok := answer.(task.LabelsAnswer); ok {
		encoded.priority = new(labels.Priority)
	}
	return encoded, nil
}

func (s stages) message(result record.Result, in extracted, t *task.Task, answer encodedAnswer) ([]byte, error) {
	e := envelope{task: t.Name, model: t.ModelID(), priority: answer.priority}
	if answer.hasOffsets {
		e.offsetUnit = s.taskOptions.OffsetUnit
		if in.post.Rebuilt {
			e.text = in.post.Text
		}
	}
	return e.marshal(result, answer.fields)
}

// JSON allows these control characters unescaped, and terminals obey them.
var terminalControls = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

// Marshal gives one line of JSON that is safe to print on a terminal.
func Marshal(value any) ([]byte, error) {
	line, err := json.Marshal(value)
	return escapeControls(line), err
}

func escapeControls(line []byte) []byte {
	if bytes.IndexByte(line, 0x7f) < 0 && bytes.IndexByte(line, 0xc2) < 0 {
		return line
	}
	return terminalControls.ReplaceAllFunc(line, func(control []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, bytes.Runes(control)[0])
	})
}

package pipeline

import (
	"encoding/json"
	"fmt"

	"github.com/suasion/suasion/pipeline/record"
)

// sharedFields are those of a task's message that a combined object has once, or has as a key.
var sharedFields = []string{"schema", "id", "outcome", "task", "author", "source", "fields", "text", "priority"}

// Combined gives all of a result as one line of JSON: the common fields, the text,
// the priority, and each task's answer under the task's name, which unmarshals into
// an Answer. A result that was not scored has a reason in place of the last three.
func Combined(result record.Result) ([]byte, error) {
	envelope := newEnvelope(result)
	if result.Outcome == record.Scored {
		envelope.Text, envelope.Priority = result.Text, result.Priority
	}
	object, err := Marshal(envelope)
	if err != nil {
		return nil, err
	}
	for _, message := range result.Messages {
		if !message.IsAnswer() {
			continue
		}
		answer, err := answerIn(message.Value)
		if err != nil {
			return nil, err
		}
		object = fmt.Appendf(object[:len(object)-1], ",%q:%s}", message.Task, answer)
	}
	return object, nil
}

func answerIn(message []byte) ([]byte, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(message, &fields); err != nil {
		return nil, err
	}
	for _, name := range sharedFields {
		delete(fields, name)
	}
	return Marshal(fields)
}

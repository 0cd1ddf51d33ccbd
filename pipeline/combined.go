package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/suasion/suasion/pipeline/record"
)

// sharedFields are those of a task's message that a combined object has once, or has as a key.
var sharedFields = []string{"schema", "id", "outcome", "task", "author", "source", "fields", "text", "priority"}

// Combined gives all of a result as one line of JSON: the common fields, the text,
// the priority, and each task's answer under the task's name, which unmarshals into
// an Answer. A result that was not scored has a reason in place of the last three.
func Combined(result record.Result) ([]byte, error) {
	var e envelope
	if result.Outcome == record.Scored {
		e.text, e.priority = result.Text, result.Priority
	}
	object, err := e.marshal(result, nil)
	if err != nil {
		return nil, err
	}
	for _, message := range result.Messages {
		if !message.IsAnswer() {
			continue
		}
		if !gjson.ValidBytes(message.Value) {
			return nil, fmt.Errorf("the message for %s is not JSON", message.Task)
		}
		object = fmt.Appendf(object[:len(object)-1], ",%q:{%s}}", message.Task, ownFields(message.Value))
	}
	return object, nil
}

// ownFields gives a message's other fields, in alphabetical order and with commas between them.
func ownFields(message []byte) string {
	var fields []string
	for name, value := range gjson.ParseBytes(message).ForEach {
		if !slices.Contains(sharedFields, name.Str) {
			fields = append(fields, name.Raw+":"+value.Raw)
		}
	}
	slices.Sort(fields)
	return strings.Join(fields, ",")
}

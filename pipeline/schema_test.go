package pipeline_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/suasion/suasion/internal/task"
)

// strictSchema is the published one, but also refuses fields that it does not describe.
func strictSchema(t *testing.T) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	published, err := compiler.Compile("../docs/message.schema.json")
	if err == nil {
		err = compiler.AddResource("strict.json", map[string]any{"$ref": published.Location, "unevaluatedProperties": false})
	}
	if err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("strict.json")
}

func TestRealMessagesFollowThePublishedSchema(t *testing.T) {
	schema := strictSchema(t)
	validate := func(value []byte) error {
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
		if err != nil {
			return err
		}
		return schema.Validate(instance)
	}
	o := options()
	o.Input.CopyFields = []string{"author"}
	values := append(mixedRecords(6), post(loaded), post(turkish), fmt.Appendf(nil, "{\"text\": \"\xff Rinse it.\", \"previous_text\": \"Rinse.\", \"author\": 7}"))
	tasks := map[string]bool{}
	for _, result := range stream(t, open(t, o), values...) {
		for _, message := range result.Messages {
			if message.Value == nil {
				continue
			}
			tasks[message.Task] = true
			if err := validate(message.Value); err != nil {
				t.Errorf("%s: %v", message.Value, err)
			}
			if validate(bytes.Replace(message.Value, []byte(`"schema":1`), []byte(`"schema":2`), 1)) == nil {
				t.Errorf("a wrong %s message passes", message.Task)
			}
		}
	}
	// No starter grades a whole text.
	fields, _ := json.Marshal(task.Grade{Label: "mild", Score: 1, Probabilities: map[string]float64{"mild": 1}})
	grade := fmt.Appendf(nil, `{"schema":1,"id":"1","outcome":"scored","task":"severity","model":"own@0123abcd",%s`, fields[1:])
	if err := validate(grade); err != nil {
		t.Errorf("%s: %v", grade, err)
	}
	if len(tasks) != 5 {
		t.Errorf("only %v were seen", tasks)
	}
}

package pipeline

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/pipeline/record"
)

// envelope is those of a message's common fields that its result does not give. An empty one is left out.
type envelope struct {
	task, model string
	// offsetUnit is set if the answer has offsets, and text too if they index no field of the record.
	offsetUnit text.Unit
	text       string
	// priority is set for a multi-label task's answer.
	priority *float64
}

// marshal gives the common fields, and then those of the JSON object own, if there is one.
// It is written out because encoding/json takes three times as long, for every message.
func (e envelope) marshal(result record.Result, own []byte) ([]byte, error) {
	const usualBytes = 256
	o := object{json: make([]byte, 0, usualBytes+len(e.text)+len(own))}
	o.addNumber(`{"schema":`, Schema)
	o.addString(`,"id":`, result.ID)
	o.addString(`,"outcome":`, string(result.Outcome))
	o.addIfSet(`,"reason":`, result.Reason)
	o.addIfSet(`,"task":`, e.task)
	o.addIfSet(`,"model":`, e.model)
	o.addIfSet(`,"author":`, result.Author)
	if source := result.Record.Source; source.Topic != "" { // a record from a file has none
		o.addString(`,"source":{"topic":`, source.Topic)
		o.addNumber(`,"partition":`, int64(source.Partition))
		o.addNumber(`,"offset":`, source.Offset)
		if !source.Timestamp.IsZero() {
			stamp, err := source.Timestamp.MarshalJSON()
			o.addJSON(`,"timestamp":`, stamp, err)
		}
		o.json = append(o.json, '}')
	}
	if len(result.Fields) > 0 {
		o.add(`,"fields":`, result.Fields)
	}
	o.addIfSet(`,"offset_unit":`, string(e.offsetUnit))
	o.addIfSet(`,"text":`, e.text)
	if e.priority != nil {
		o.add(`,"priority":`, e.priority)
	}
	if own == nil {
		return append(o.json, '}'), o.err
	}
	return append(append(o.json, ','), own[1:]...), o.err
}

// object is unfinished JSON, and the first error on the way. A key comes with its punctuation.
type object struct {
	json []byte
	err  error
}

func (o *object) addJSON(key string, value []byte, err error) {
	o.json, o.err = append(append(o.json, key...), value...), cmp.Or(o.err, err)
}

func (o *object) add(key string, value any) {
	encoded, err := Marshal(value)
	o.addJSON(key, encoded, err)
}

func (o *object) addNumber(key string, n int64) {
	o.json = strconv.AppendInt(append(o.json, key...), n, 10)
}

func (o *object) addString(key, s string) {
	if strings.ContainsFunc(s, mayNeedEscape) {
		o.add(key, s)
		return
	}
	o.json = append(append(append(append(o.json, key...), '"'), s...), '"')
}

func (o *object) addIfSet(key, s string) {
	if s != "" {
		o.addString(key, s)
	}
}

func mayNeedEscape(r rune) bool {
	return r < ' ' || r > '~' || r == '"' || r == '\\' || r == '<' || r == '>' || r == '&'
}

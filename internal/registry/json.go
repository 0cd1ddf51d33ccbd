package registry

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"github.com/twmb/avro"
)

// toJSON is Avro's JSON form, except that a bytes field which holds UTF-8 is that
// text. Avro's own form has one character for each byte, which garbles it.
func toJSON(schema *avro.Schema, decoded any) ([]byte, error) {
	encoded, err := schema.EncodeJSON(decoded)
	if err != nil {
		return nil, err
	}
	var form any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if err := decoder.Decode(&form); err != nil {
		return nil, err
	}
	return json.Marshal(withText(form, decoded))
}

func withText(form, decoded any) any {
	switch decoded := decoded.(type) {
	case []byte:
		if utf8.Valid(decoded) {
			return string(decoded)
		}
	case map[string]any:
		fields, _ := form.(map[string]any)
		for name, field := range fields {
			fields[name] = withText(field, decoded[name])
		}
	}
	return form
}

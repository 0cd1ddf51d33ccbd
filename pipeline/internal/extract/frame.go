package extract

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/suasion/suasion/pipeline/record"
)

// cutFrame takes off Schema Registry's prefix. No JSON starts with its first byte.
func cutFrame(content []byte) (id record.SchemaID, payload []byte, framed bool) {
	switch {
	case len(content) >= 5 && content[0] == 0:
		return record.SchemaID{Number: int(binary.BigEndian.Uint32(content[1:]))}, content[5:], true
	case len(content) >= 17 && content[0] == 1:
		g := content[1:17]
		return record.SchemaID{GUID: fmt.Sprintf("%x-%x-%x-%x-%x", g[:4], g[4:6], g[6:8], g[8:10], g[10:])}, content[17:], true
	}
	return record.SchemaID{}, content, false
}

// decode parses a part of r, be it JSON, framed JSON or framed Avro. The part is "key" or "value".
func (e *Extractor) decode(ctx context.Context, r record.Record, content []byte, part string) (*value, error) {
	id, payload, framed := cutFrame(content)
	for _, header := range r.Headers {
		// The header comes first: Avro with no prefix may well start with 0 or 1.
		if header.Key == "__"+part+"_schema_id" {
			if named, rest, ok := cutFrame(header.Value); ok && len(rest) == 0 {
				id, payload, framed = named, content, true
			}
		}
	}
	if !framed || bytes.HasPrefix(bytes.TrimLeft(payload, " \t\r\n"), []byte("{")) && json.Valid(payload) {
		return parseObject(bytes.TrimPrefix(payload, []byte("\ufeff")))
	}
	if e.options.Schemas == nil {
		return nil, fmt.Errorf("the record names schema %s and is not JSON; for Avro, set schema_registry", id)
	}
	if r.Source.Topic != "" {
		id.Subject = r.Source.Topic + "-" + part
	}
	converted, err := e.options.Schemas.ToJSON(ctx, id, payload)
	if err != nil {
		return nil, err
	}
	return parseObject(converted)
}

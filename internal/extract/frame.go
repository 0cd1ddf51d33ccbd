package extract

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/suasion/suasion/pipeline/record"
)

// The headers that hold a frame when the key or the value has none.
const (
	valueSchemaHeader = "__value_schema_id"
	keySchemaHeader   = "__key_schema_id"
)

// SchemaID names a schema in a Schema Registry, by its GUID if it has one.
type SchemaID struct {
	Number int
	GUID   string
}

func (id SchemaID) String() string {
	if id.GUID != "" {
		return id.GUID
	}
	return fmt.Sprint(id.Number)
}

// Schemas turns a payload that was written with a registered schema into JSON.
type Schemas interface {
	// ToJSON blocks while the registry is down. An error is the record's fault
	// unless it wraps ErrUnavailable.
	ToJSON(ctx context.Context, id SchemaID, payload []byte) ([]byte, error)
}

// ErrUnavailable marks an error that is no fault of the record, which must be read again later.
var ErrUnavailable = errors.New("cannot use the schema registry")

// cutFrame takes off Schema Registry's prefix. No JSON starts with its first byte.
func cutFrame(content []byte) (id SchemaID, payload []byte, framed bool) {
	switch {
	case len(content) >= 5 && content[0] == 0:
		return SchemaID{Number: int(binary.BigEndian.Uint32(content[1:]))}, content[5:], true
	case len(content) >= 17 && content[0] == 1:
		g := content[1:17]
		return SchemaID{GUID: fmt.Sprintf("%x-%x-%x-%x-%x", g[:4], g[4:6], g[6:8], g[8:10], g[10:])}, content[17:], true
	}
	return SchemaID{}, content, false
}

// decode parses a key or a value, be it JSON, framed JSON or framed Avro.
func (e *Extractor) decode(ctx context.Context, content []byte, headers []record.Header, schemaHeader string) (*value, error) {
	id, payload, framed := cutFrame(content)
	for _, header := range headers {
		// The header comes first: Avro with no prefix may well start with 0 or 1.
		if header.Key == schemaHeader {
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
	converted, err := e.options.Schemas.ToJSON(ctx, id, payload)
	if err != nil {
		return nil, err
	}
	return parseObject(converted)
}

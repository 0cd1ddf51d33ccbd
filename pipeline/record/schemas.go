package record

import (
	"context"
	"errors"
	"fmt"
)

// SchemaID names a schema in a Schema Registry, by its GUID if it has one.
type SchemaID struct {
	Number int
	GUID   string
	// Subject is TOPIC-key or TOPIC-value, if the record has a topic. It tells the
	// registry which of its contexts the Number belongs to.
	Subject string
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

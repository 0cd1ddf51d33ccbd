package registry_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/registry"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// shelf is a registry that answers by path and query, and notes what it was asked.
type shelf struct {
	*registry.Registry
	mu      sync.Mutex
	schemas map[string]string
	asked   []string
}

func newShelf(t *testing.T, schemas map[string]string) *shelf {
	s := &shelf{schemas: schemas}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		request := strings.TrimPrefix(r.URL.RequestURI(), "/schemas/ids/")
		s.asked = append(s.asked, request)
		answer := object{"schema": s.schemas[request]}
		if s.schemas[request] == "" {
			w.WriteHeader(http.StatusNotFound)
			answer = object{"error_code": 40403, "message": "Schema not found"}
		}
		_ = json.NewEncoder(w).Encode(answer)
	}))
	t.Cleanup(server.Close)
	var err error
	s.Registry, err = registry.New(registry.Options{URL: server.URL}, zap.NewNop())
	kafkatest.Must(t, err)
	return s
}

func (s *shelf) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

func TestValuesComeOutRight(t *testing.T) {
	const decimal = `{"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": `
	const variable = `{"type": "record", "name": "VariableScaleDecimal", "namespace": "io.debezium.data",
		"fields": [{"name": "scale", "type": "int"}, {"name": "value", "type": "bytes"}]}`
	for _, c := range []struct{ field, payload, want string }{
		{`"string", "default": null`, "\x04Hi", `"Hi"`},
		{`["null", "string"], "default": 7`, "\x00", `null`},
		{`{"type": "enum", "name": "my-kind", "symbols": ["new-post", "2nd"], "default": "absent"}`, "\x00", `"new-post"`},
		{`{"type": "record", "name": "1", "fields": [{"name": "default", "type": "int"}, {"name": "a-b", "type": "int"}]}`, "\x02\x04", `{"a-b":2,"default":1}`},
		{decimal + `0}`, "\x04\x30\x39", `12345`},
		{`["null", ` + decimal + `2}]`, "\x02\x04\xcf\xc7", `-123.45`},
		{decimal + `0}`, "\x12\x01\x00\x00\x00\x00\x00\x00\x00\x01", `18446744073709551617`},
		{`{"type": "fixed", "name": "F", "size": 2, "logicalType": "decimal", "precision": 4}`, "\x01\x00", `256`},
		{variable, "\x00\x04\x30\x39", `12345`},
		{`["null", ` + variable + `]`, "\x02\x02\x04\xcf\xc7", `-1234.5`},
		{`{"type": "array", "items": "bytes"}`, "\x04\x0acafé\x02\xff\x00", `["café","ÿ"]`},
		{`{"type": "array", "items": {"type": "map", "values": ["null", "bytes"]}}`, "\x02\x02\x02k\x02\x0acafé\x00\x00", `[{"k":"café"}]`},
		{`{"type": "fixed", "name": "U", "size": 16, "logicalType": "uuid"}`, guid, `"00112233-4455-6677-8899-aabbccddeeff"`},
		{`{"type": "long", "logicalType": "timestamp-micros"}`, "\x54", `42`},
		{`{"type": "int", "logicalType": "date"}`, "\x54", `42`},
		{`"long"`, "\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01", `9223372036854775807`},
		{`"float"`, "\xcd\xcc\xcc\x3d", `0.1`},
		{`"float"`, "\x00\x00\xc0\x7f", `"NaN"`},
	} {
		s := newShelf(t, map[string]string{
			"1": `{"type": "record", "name": "Value", "namespace": "my-db.public.posts", "fields": [{"name": "v", "type": ` + c.field + `}]}`,
		})
		if got, err := s.ToJSON(t.Context(), record.SchemaID{Number: 1}, []byte(c.payload)); string(got) != `{"v":`+c.want+`}` {
			t.Errorf("%s: got %s (%v), want %s", c.field, got, err, c.want)
		}
	}
}

func TestTheSubjectSaysWhichContextAnIDIsIn(t *testing.T) {
	s := newShelf(t, map[string]string{
		"7?subject=a-value": postSchema,
		"7?subject=b-value": strings.Replace(postSchema, `"text"`, `"title"`, 1),
		"7?subject=a-key":   postSchema,
		"7":                 strings.Replace(postSchema, `"text"`, `"body"`, 1),
	})
	input := pipeline.Input{Text: []string{"text|title|body"}, KeyID: "id", Schemas: s}
	dryRun, err := pipeline.NewDryRun(pipeline.Options{Input: input})
	kafkatest.Must(t, err)
	value := framed(7, avroPost).Value
	for range 2 {
		for _, r := range []record.Record{
			{Source: record.Source{Topic: "a"}, Value: value},
			{Source: record.Source{Topic: "b"}, Value: value},
			{Source: record.Source{Topic: "a"}, Key: value},
			{Source: record.Source{Topic: "other"}, Value: value},
		} {
			if result, err := dryRun.Try(t.Context(), r); err != nil || result.Outcome == record.Failed {
				t.Errorf("topic %s: %s (%v)", r.Source.Topic, result.Reason, err)
			}
		}
	}
	want := []string{"7?subject=a-value", "7?subject=b-value", "7?subject=a-key", "7?subject=other-value", "7"}
	if got := s.requests(); !slices.Equal(got, want) {
		t.Errorf("got the requests %q", got)
	}
}

func TestAMissingSchemaIsRememberedForAWhile(t *testing.T) {
	s, now := newShelf(t, map[string]string{"8": "not a schema"}), time.Now()
	s.SetClock(func() time.Time { return now })
	try := func(id int) error {
		_, err := s.ToJSON(t.Context(), record.SchemaID{Number: id}, []byte(avroPost))
		return err
	}
	for range 50 {
		if try(7) == nil || try(8) == nil {
			t.Fatal("a record was read with no schema")
		}
	}
	if got := s.requests(); len(got) != 2 {
		t.Errorf("got the requests %q", got)
	}

	s.mu.Lock()
	s.schemas["7"] = postSchema
	s.mu.Unlock()
	now = now.Add(10 * time.Second)
	kafkatest.Must(t, try(7))

	for id := range 1100 {
		_ = try(100 + id)
	}
	before := len(s.requests())
	if try(7) != nil || try(100) == nil || len(s.requests()) != before+1 {
		t.Error("junk ids must push out the oldest of their own, and no schema")
	}
}

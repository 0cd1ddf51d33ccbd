package registry_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/registry"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

const (
	guid       = "\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff"
	postSchema = `{"type": "record", "name": "Post", "fields": [{"name": "id", "type": "long"}, {"name": "text", "type": ["null", "string"]}]}`
	// By Avro's rules: the long 0, the union's second branch, and a string of five bytes.
	avroPost = "\x00\x02\x0acafé"
)

type object = map[string]any

// answers are in the form of the registry's REST API, which leaves out schemaType for Avro.
var answers = map[string]any{
	"/schemas/types": []string{"JSON", "PROTOBUF", "AVRO"},
	"/schemas/ids/6": object{"schema": strings.Replace(postSchema, "string", "bytes", 1)},
	"/schemas/ids/7": object{"schema": postSchema},
	"/schemas/guids/00112233-4455-6677-8899-aabbccddeeff": object{"schema": postSchema},
	"/subjects/post/versions/2":                           object{"subject": "post", "version": 2, "id": 7, "schema": postSchema},
	"/schemas/ids/8": object{
		"schema":     `{"type": "record", "name": "Change", "fields": [{"name": "before", "type": ["null", "Post"]}, {"name": "after", "type": ["null", "Post"]}]}`,
		"references": []map[string]any{{"name": "Post", "subject": "post", "version": 2}},
	},
	"/schemas/ids/9":  object{"schema": `syntax = "proto3";`, "schemaType": "PROTOBUF"},
	"/schemas/ids/10": object{"schema": `{"type": "record", "name": "Many", "fields": [{"name": "items", "type": {"type": "array", "items": "null"}}]}`},
}

type server struct {
	*httptest.Server
	requests atomic.Int32
	// status, if set, replaces the answer. -1 hangs up.
	status atomic.Int32
}

func newServer(t *testing.T) *server {
	s := &server{}
	s.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		status, answer := int(s.status.Load()), answers[r.URL.Path]
		switch user, password, _ := r.BasicAuth(); {
		case status < 0:
			panic(http.ErrAbortHandler)
		case status > 0:
			answer = map[string]any{"error_code": status, "message": http.StatusText(status)}
		case user != "reader" || password != "hunter2":
			status, answer = 401, map[string]any{"error_code": 401, "message": "Unauthorized"}
		case r.URL.Path == "/schemas/ids/4294967295": // no Java int, so no route takes it
			status, answer = 404, object{"error_code": 404, "message": "HTTP 404 Not Found"}
		case answer == nil:
			status, answer = 404, map[string]any{"error_code": 40403, "message": "Schema not found"}
		default:
			status = 200
		}
		w.Header().Set("Content-Type", "application/vnd.schemaregistry.v1+json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) dryRun(t *testing.T, password string, log *kafkatest.Log) *pipeline.DryRun {
	authority := filepath.Join(t.TempDir(), "ca.pem")
	kafkatest.Must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o600))
	schemas, err := registry.New(registry.Options{URL: s.URL, Username: "reader", Password: password, CAFile: authority}, log.Logger)
	kafkatest.Must(t, err)
	input := pipeline.Input{Text: []string{"text|after.text"}, ID: "id|after.id", KeyID: "id", Schemas: schemas, MaxRecordBytes: 1000, MaxTextBytes: 1000}
	e, err := pipeline.NewDryRun(pipeline.Options{Input: input})
	kafkatest.Must(t, err)
	return e
}

func framed(id byte, payload string) record.Record {
	return record.Record{Value: append([]byte{0, 0, 0, 0, id}, payload...)}
}

func TestEachFramingIsReadAndEachSchemaFetchedOnce(t *testing.T) {
	s := newServer(t)
	e := s.dryRun(t, "hunter2", kafkatest.NewLog(t))
	inHeader := func(frame string) record.Record {
		return record.Record{Value: []byte(avroPost), Headers: []record.Header{{Key: "__value_schema_id", Value: []byte(frame)}}}
	}
	for range 2 {
		for name, r := range map[string]record.Record{
			"id":             framed(7, avroPost),
			"text as bytes":  framed(6, avroPost),
			"GUID":           {Value: []byte("\x01" + guid + avroPost)},
			"GUID in header": inHeader("\x01" + guid),
			"id in header":   inHeader("\x00\x00\x00\x00\x07"),
			"reference":      framed(8, "\x00\x02"+avroPost),
			"JSON":           framed(99, `{"id": 0, "text": "café"}`),
		} {
			if post, err := e.Try(t.Context(), r); err != nil || post.ID != "0" || post.Text != "café" {
				t.Errorf("%s: got %+v (%v)", name, post, err)
			}
		}
	}
	if post, err := e.Try(t.Context(), record.Record{Key: framed(7, "\x54\x00").Value}); err != nil || post.ID != "42" || post.Outcome != record.Deleted {
		t.Errorf("an Avro key: got %+v (%v)", post, err)
	}
	if requests := s.requests.Load(); requests != 5 {
		t.Errorf("%d requests were made", requests)
	}
}

func TestABadRecordIsItsOwnFault(t *testing.T) {
	e := newServer(t).dryRun(t, "hunter2", kafkatest.NewLog(t))
	for want, r := range map[string]record.Record{
		"schema 50: the schema registry does not have it":  framed(50, avroPost),
		"4294967295: the schema registry does not have it": {Value: []byte("\x00\xff\xff\xff\xffjunk")},
		"is for PROTOBUF, and only Avro and JSON":          framed(9, avroPost),
		"not Avro of schema 7":                             framed(7, avroPost[:5]),
		"not Avro of schema 8":                             framed(8, "\x00\x00 and more"),
		"not Avro of schema 10":                            framed(10, "\xfe\xff\xff\xff\xff\x7f\x00"), // 2^41 items of no bytes
	} {
		result, err := e.Try(t.Context(), r)
		if err != nil {
			t.Errorf("%v would stop the service", err)
		}
		if result.Outcome != record.Failed || !strings.Contains(result.Reason, want) {
			t.Errorf("got %s: %s, want %s", result.Outcome, result.Reason, want)
		}
	}
}

func TestAnOutageIsWaitedOut(t *testing.T) {
	for _, status := range []int32{-1, 429, 500, 503} {
		s, log, done := newServer(t), kafkatest.NewLog(t), make(chan error)
		e := s.dryRun(t, "hunter2", log)
		s.status.Store(status)
		go func() {
			result, err := e.Try(t.Context(), framed(7, avroPost))
			if err == nil && result.Outcome == record.Failed {
				err = errors.New(result.Reason)
			}
			done <- err
		}()
		log.Await("asking the schema registry")
		s.status.Store(0)
		kafkatest.Must(t, kafkatest.Receive(t, done))
	}
}

func TestWrongSettingsAndAStopAreNeverTheRecordsFault(t *testing.T) {
	s := newServer(t)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, interrupted := s.dryRun(t, "hunter2", kafkatest.NewLog(t)).Try(stopped, framed(7, avroPost))
	_, wrongPassword := s.dryRun(t, "hunter3", kafkatest.NewLog(t)).Try(t.Context(), framed(7, avroPost))
	s.status.Store(404)
	_, wrongURL := s.dryRun(t, "hunter2", kafkatest.NewLog(t)).Try(t.Context(), framed(7, avroPost))
	for _, err := range []error{interrupted, wrongPassword, wrongURL} {
		if !errors.Is(err, record.ErrUnavailable) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("got %v", err)
		}
	}
}

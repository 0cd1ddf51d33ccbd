package registry_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/twmb/avro"
	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/registry"
	"github.com/suasion/suasion/pipeline/record"
)

func BenchmarkToJSON(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(object{"schema": postSchema})
	}))
	defer server.Close()
	schemas, err := registry.New(registry.Options{URL: server.URL}, zap.NewNop())
	if err != nil {
		b.Fatal(err)
	}
	payload, err := avro.MustParse(postSchema).Encode(object{"id": 7, "text": strings.Repeat("The library opens at nine. ", 5)})
	b.ReportAllocs()
	for err == nil && b.Loop() {
		_, err = schemas.ToJSON(b.Context(), record.SchemaID{Number: 7}, payload)
	}
	if err != nil {
		b.Fatal(err)
	}
}

package httpapi_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/internal/service/httpapi"
	"github.com/suasion/suasion/pipeline"
)

var openAPI = sync.OnceValues(func() ([]byte, error) { return os.ReadFile("../../../docs/openapi.json") })

// schemas holds the description, made to refuse the fields that it does not name.
var schemas = sync.OnceValues(func() (*jsonschema.Compiler, error) {
	content, err := openAPI()
	if err != nil {
		return nil, err
	}
	var document map[string]any
	if err := json.Unmarshal(content, &document); err != nil {
		return nil, err
	}
	for _, schema := range document["components"].(map[string]any)["schemas"].(map[string]any) {
		if schema := schema.(map[string]any); schema["properties"] != nil {
			schema["unevaluatedProperties"] = false
		}
	}
	compiler := jsonschema.NewCompiler()
	return compiler, compiler.AddResource("openapi.json", document)
})

// described checks a response's status, headers, type and body.
func described(path string, response *http.Response, body []byte) error {
	compiler, err := schemas()
	if err != nil {
		return err
	}
	content, _ := openAPI()
	method := "get"
	if path == "/v1/score" {
		method = "post"
	}
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	listed := gjson.GetBytes(content, fmt.Sprintf("paths.%s.%s.responses.%d", path, method, response.StatusCode))
	if !listed.Get("content." + mediaType).Exists() {
		return fmt.Errorf("it lists no such status with the type %q", mediaType)
	}
	validate := func(pointer string, value []byte) error {
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
		if err != nil {
			instance = string(value)
		}
		schema, err := compiler.Compile(fmt.Sprintf("openapi.json#/paths/%s/%s/responses/%d/%s/schema", escaped(path), method, response.StatusCode, pointer))
		if err != nil {
			return err
		}
		return schema.Validate(instance)
	}
	for name := range listed.Get("headers").Map() {
		if err := validate("headers/"+name, []byte(response.Header.Get(name))); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return validate("content/"+escaped(mediaType), body)
}

func escaped(key string) string { return strings.ReplaceAll(key, "/", "~1") }

func TestEveryKindOfAnswerIsAsDescribed(t *testing.T) {
	s := start(t, func(_ *httpapi.Server, o *pipeline.Options) {
		o.Models, o.LongTextWords = []string{modeltest.Starter(), modeltest.RenamedToy(t)}, 8
		o.Input.CopyFields, o.Input.Author = []string{"thread"}, "by"
	})
	got := s.post(`[
		{"text": "Only a traitor would listen to these corrupt, disgusting clowns!", "by": "a1", "thread": 7},
		{"text": "Rinse the rice well.", "previous_text": "Rinse well."},
		{"text": "Yarın sabah erkenden pazara gidip taze sebze almayı düşünüyorum."}, {}]`)
	got.want(http.StatusOK, `"priority":`, `"techniques":{`, `"spans":[{`, `"discourse":{`, `"fillers":[{`, `"politeness":{`, `"words":{`,
		`"author":"a1"`, `"fields":{"thread":7}`, `"another language"`, `"failed"`)

	for right, wrong := range map[string]string{`"outcome":"scored"`: `"outcome":"fine"`, `"labels":`: `"more":1,"labels":`, `"author":`: `"writer":`} {
		if described("/v1/score", got.Response, []byte(strings.Replace(got.body, right, wrong, 1))) == nil {
			t.Errorf("an answer with %s passes", wrong)
		}
	}

	content, err := openAPI()
	kafkatest.Must(t, err)
	for _, name := range []string{"draft", "array"} {
		s.post(gjson.GetBytes(content, "paths./v1/score.post.requestBody.content.application/json.examples."+name+".value").Raw).want(http.StatusOK, `"scored"`)
	}
}

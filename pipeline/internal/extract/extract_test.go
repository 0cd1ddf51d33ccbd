package extract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline/internal/extract"
	"github.com/suasion/suasion/pipeline/record"
)

var limits = extract.Options{Shape: extract.Presets[""], MaxRecordBytes: 200, MaxTextBytes: 20}

func TestPosts(t *testing.T) {
	for value, want := range map[string]extract.Post{
		`{"id": "p1", "text": "Hi", "lang": "en"}`:            {ID: "p1", Text: "Hi", Languages: []string{"en"}},
		`{"id": 12345678901234567890123, "text": "Hi"}`:       {ID: "12345678901234567890123", Text: "Hi"},
		`{"id": 1.50, "text": null}`:                          {ID: "1.50"},
		`{"id": null, "text": "a\u0000b"}`:                    {ID: "posts/2/41", Text: "a\x00b"},
		"\ufeff" + `{"text": "Hi"}`:                           {ID: "posts/2/41", Text: "Hi"},
		`{"id": "p1", "text": "shown", "TEXT": "decoy"}`:      {ID: "p1", Text: "shown"},
		`{"id": "p1", "text": "b", "previous_text": "a"}`:     {ID: "p1", Text: "b", Kind: extract.Edited, Previous: new("a")},
		`{"id": "p1", "text": "b", "previous_text": null}`:    {ID: "p1", Text: "b"},
		`{"id": "p1", "text": "decoy", "text": "shown"}`:      {ID: "p1", Text: "shown"},
		"{\"id\": \"p1\", \"text\": \"caf\xe9\"}":             {ID: "p1", Text: "caf\ufffd", Rebuilt: true},
		"\x00\x00\x00\x00\x07" + `{"id": "p1", "text": "Hi"}`: {ID: "p1", Text: "Hi"},
		"\x01sixteen bytes id" + `{"id": "p1", "text": "Hi"}`: {ID: "p1", Text: "Hi"},
		`{"id": "c", "clarification": {"sentence": "___", "fillers": ["a"]}}`: {
			ID: "c", Clarification: &task.Clarification{Sentence: "___", Fillers: []string{"a"}},
		},
	} {
		got, err := read(t, limits, fromKafka(value))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", value, err, diff)
		}
	}
}

func TestUnreadableRecordsSayWhyWithoutQuotingTheText(t *testing.T) {
	for value, want := range map[string]string{
		``:                                   "not valid JSON",
		`secret words`:                       "not valid JSON (at byte 1 of 12)",
		`["secret"]`:                         "not an object",
		`null`:                               "not an object",
		`{"body": "secret", "id": 1}`:        `no "text"; its fields are ["body" "id"]`,
		`{"text": ["secret"]}`:               `"text" must be a string`,
		`{"id": true, "text": "secret"}`:     `"id" must be a string or a number`,
		`{"clarification": "secret"}`:        `"clarification" must be an object`,
		`{"clarification": {"fillers": ""}}`: "clarification.fillers cannot be a JSON string",
		`{"text": "secret secret secret."}`:  "21 bytes, over the limit of 20",
		`{"text": "", "previous_text": "secret secret secret."}`: "21 bytes, over the limit of 20",
		`{"text": "", "previous_text": 1}`:                       `"previous_text" must be a string`,
		"\x00\x00\x00\x00\x07\x0csecret":                         "names schema 7 and is not JSON; for Avro, set schema_registry",
		strings.Repeat("secret", 40):                             "over the limit of 200",
	} {
		post, err := read(t, limits, fromKafka(value))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") || post.ID == "" {
			t.Errorf("%s: got id %q and %v, want %q", value, post.ID, err, want)
		}
	}
}

func TestTheKeyIsTheIDOnlyOnRequestOrForADeletion(t *testing.T) {
	r := fromKafka(`{"id": "p1", "text": "Hi"}`)
	options := limits
	options.IDFromKey = true
	if post, err := read(t, options, r); err != nil || post.ID != "author" {
		t.Errorf("with id_from_key: got %+v, %v", post, err)
	}
	r.Value = nil
	if post, err := read(t, limits, r); err != nil || post.ID != "author" || post.Kind != extract.Deleted {
		t.Errorf("a null value: got %+v, %v", post, err)
	}
	r.Key = nil
	if _, err := read(t, limits, r); err == nil || !strings.Contains(err.Error(), "the key must name the post") {
		t.Errorf("a null value with no key: got %v", err)
	}
}

func TestNestingHasALimit(t *testing.T) {
	nested := func(levels int) record.Record {
		return fromKafka(`{"text": "Hi", "deep": ` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "}")
	}
	if _, err := read(t, roomy(limits.Shape), nested(10000)); err != nil {
		t.Error(err)
	}
	_, err := read(t, roomy(limits.Shape), nested(10001))
	if extract.CauseOf(err) != record.TooLarge || !strings.Contains(err.Error(), "nesting is over the limit of 10000") {
		t.Errorf("got %v", err)
	}
}

func TestChosenFieldsAreCopiedDigitForDigit(t *testing.T) {
	options := roomy(limits.Shape)
	options.CopyFields = []string{"author.id", "tags", "absent", "text.deeper"}
	post, err := read(t, options, fromKafka(`{"text": "Hi", "author": {"id": 12345678901234567890, "name": "n"}, "tags": ["a"]}`))
	if got := fmt.Sprintf("%s", post.Fields); err != nil || got != `map[author.id:12345678901234567890 tags:["a"]]` {
		t.Errorf("got %s (%v)", got, err)
	}
}

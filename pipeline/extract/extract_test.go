package extract_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/pipeline/extract"
	"github.com/suasion/suasion/pipeline/task"
	"github.com/suasion/suasion/record"
)

var limits = extract.Options{MaxRecordBytes: 200, MaxTextBytes: 20}

func fromKafka(value string) record.Record {
	return record.Record{Source: record.Source{Topic: "posts", Partition: 2, Offset: 41}, Key: []byte("author"), Value: []byte(value)}
}

func TestPosts(t *testing.T) {
	for value, want := range map[string]extract.Post{
		`{"id": "p1", "text": "Hi", "lang": "en"}`:         {ID: "p1", Text: "Hi"},
		`{"id": 12345678901234567890123, "text": "Hi"}`:    {ID: "12345678901234567890123", Text: "Hi"},
		`{"id": 1.50, "text": null}`:                       {ID: "1.50"},
		`{"id": null, "text": "a\u0000b"}`:                 {ID: "posts/2/41", Text: "a\x00b"},
		"\ufeff" + `{"text": "Hi"}`:                        {ID: "posts/2/41", Text: "Hi"},
		`{"id": "p1", "text": "shown", "TEXT": "decoy"}`:   {ID: "p1", Text: "shown"},
		`{"id": "p1", "text": "b", "previous_text": "a"}`:  {ID: "p1", Text: "b", Edited: true},
		`{"id": "p1", "text": "b", "previous_text": null}`: {ID: "p1", Text: "b"},
		`{"id": "c", "clarification": {"sentence": "___", "fillers": ["a"]}}`: {
			ID: "c", Clarification: &task.Clarification{Sentence: "___", Fillers: []string{"a"}},
		},
	} {
		got, err := extract.Extract(fromKafka(value), limits)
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
		`{"body": "secret", "id": 1}`:        `no "text" or "clarification"; its fields are ["body" "id"]`,
		`{"text": ["secret"]}`:               `"text" must be a string`,
		`{"id": true, "text": "secret"}`:     `"id" must be a string or a number`,
		`{"clarification": "secret"}`:        `"clarification" must be an object`,
		`{"clarification": {"fillers": ""}}`: "clarification.fillers cannot be a JSON string",
		`{"text": "secret secret secret."}`:  "21 bytes, over the limit of 20",
		strings.Repeat("secret", 40):         "over the limit of 200",
	} {
		post, err := extract.Extract(fromKafka(value), limits)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") || post.ID == "" {
			t.Errorf("%s: got id %q and %v, want %q", value, post.ID, err, want)
		}
	}
}

func TestTheKeyIsTheIDOnlyOnRequestOrForADeletion(t *testing.T) {
	r := fromKafka(`{"id": "p1", "text": "Hi"}`)
	options := limits
	options.IDFromKey = true
	if post, err := extract.Extract(r, options); err != nil || post.ID != "author" {
		t.Errorf("with id_from_key: got %+v, %v", post, err)
	}
	r.Value = nil
	if post, err := extract.Extract(r, limits); err != nil || post.ID != "author" || !post.Deleted {
		t.Errorf("a null value: got %+v, %v", post, err)
	}
	r.Key = nil
	if _, err := extract.Extract(r, limits); err == nil || !strings.Contains(err.Error(), "the key must name the post") {
		t.Errorf("a null value with no key: got %v", err)
	}
}

package extract_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/suasion/suasion/pipeline/internal/extract"
)

func checkSound(t *testing.T, shape extract.Shape, value string) {
	options := extract.Options{Shape: shape, MaxRecordBytes: 4096, MaxTextBytes: 1024, CopyFields: []string{"data.id", "text"}}
	extractor, err := extract.NewExtractor(options)
	if err != nil {
		t.Fatal(err)
	}
	post, _ := extractor.Extract(t.Context(), fromKafka(value))
	_, unwritable := json.Marshal(post.Fields)
	if post.ID == "" || !utf8.ValidString(post.ID) || !utf8.ValidString(post.Text) || len(post.Text) > options.MaxTextBytes || unwritable != nil {
		t.Errorf("got %+v (%v)", post, unwritable)
	}
}

func FuzzRecords(f *testing.F) {
	for _, cases := range samples {
		for value := range cases {
			f.Add(value)
		}
	}
	f.Add("\x00\x00\x00\x00\x07" + `{"id": 1, "text": "a", "previous_text": "b", "clarification": {"fillers": []}}`)
	f.Fuzz(func(t *testing.T, value string) {
		for _, shape := range extract.Presets {
			checkSound(t, shape, value)
		}
	})
}

func FuzzHTML(f *testing.F) {
	f.Add(`<p class="quote-inline">RE: <span>x</span></p><p>a &amp; b<br/>c<script>d</script></p>`)
	f.Fuzz(func(t *testing.T, markup string) {
		value, _ := json.Marshal(map[string]string{"id": "1", "content": markup})
		checkSound(t, extract.Presets["mastodon"], string(value))
	})
}

func FuzzNotation(f *testing.F) {
	f.Add("a.b|c as html if present", "x{a.b}y{c}", "a.b!=1|2 & !d & c")
	f.Fuzz(func(t *testing.T, text, id, rule string) {
		shape := own(extract.Shape{Text: []string{text}, ID: id, DeletedWhen: []string{rule}})
		// Only here may a shape be refused, since the fuzzer wrote it.
		if _, err := extract.NewExtractor(roomy(shape)); err == nil && utf8.ValidString(id) {
			checkSound(t, shape, `{"a": {"b": "1"}, "c": "[]"}`)
		}
	})
}

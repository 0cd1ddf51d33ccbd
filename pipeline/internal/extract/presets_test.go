package extract_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/pipeline/internal/extract"
)

func jetstream(operation, collection, rest string) string {
	return fmt.Sprintf(`{"did": "did:plc:abc", "kind": "commit", "commit": {"operation": %q, "collection": "app.bsky.%s", "rkey": "3k"%s}}`, operation, collection, rest)
}

func jetstream2(operation, collection, rest string) string {
	return fmt.Sprintf(`{"payload": {"did": "did:plc:abc", "operation": %q, "collection": "app.bsky.%s", "rkey": "3k"%s}}`, operation, collection, rest)
}

func streamed(event, payload string) string {
	value, _ := json.Marshal(map[string]any{"stream": []string{"public"}, "event": event, "payload": payload})
	return string(value)
}

// samples holds records, and what they come to, by preset.
var samples = map[string]map[string]string{
	"bluesky": {
		jetstream("create", "feed.post", `, "record": {"text": "Hi <b>", "langs": ["en-US", "de"]}`): `new at://did:plc:abc/app.bsky.feed.post/3k "Hi <b>" [en-US de]`,
		jetstream("create", "feed.post", `, "record": {"text": "", "embed": {}}`):                    `new at://did:plc:abc/app.bsky.feed.post/3k ""`,
		jetstream("update", "feed.post", `, "record": {"text": "Hi"}`):                               `edited at://did:plc:abc/app.bsky.feed.post/3k "Hi"`,
		jetstream("delete", "feed.post", ``):                                                         `deleted at://did:plc:abc/app.bsky.feed.post/3k`,
		jetstream("create", "feed.like", `, "record": {"subject": {}}`):                              `not a post`,
		jetstream("delete", "feed.like", ``):                                                         `not a post`,
		jetstream2("create", "feed.post", `, "record": {"text": "Hi", "langs": ["en"]}`):             `new at://did:plc:abc/app.bsky.feed.post/3k "Hi" [en]`,
		jetstream2("delete", "feed.post", ``):                                                        `deleted at://did:plc:abc/app.bsky.feed.post/3k`,
		jetstream2("create", "graph.follow", `, "record": {"subject": "did:plc:xyz"}`):               `not a post`,
		`{"did": "did:plc:abc", "kind": "identity", "identity": {"handle": "a.example"}}`:            `not a post`,
		`{"payload": {"did": "did:plc:abc", "sync": {"rev": "3k"}}}`:                                 `not a post`,
		jetstream("create", "feed.post", `, "record": {"body": "Hi"}`): `failed: the record has no "commit.record.text" or "payload.record.text"; ` +
			`its fields are ["commit" "did" "kind"], and those of "commit.record" are ["body"]`,
	},
	"mastodon": {
		`{"id": "11", "spoiler_text": "", "content": "<p>Tea &amp; cake<br />at <b>four</b></p>\n<p>Come!</p>", "language": null, "reblog": null}`:                  `new 11 "Tea & cake\nat four\n\nCome!" rebuilt`,
		`{"id": "11", "spoiler_text": "a <b &amp;", "content": "<p>Hi</p>", "language": "en", "edited_at": null}`:                                                   `new 11 "a <b &amp;\n\nHi" [en] rebuilt`,
		`{"id": "12", "spoiler_text": "", "content": "", "language": null, "reblog": {"id": "11", "spoiler_text": "cw", "content": "<p>Hi</p>", "language": "en"}}`: `new 12 "cw\n\nHi" [en] rebuilt`,
		streamed("update", `{"id": "11", "account": {"id": "7"}, "content": "<p>Hi</p>"}`):                                                                          `new 11 "Hi" rebuilt`,
		streamed("status.update", `{"id": "11", "content": "<p>Hello</p>"}`):                                                                                        `edited 11 "Hello" rebuilt`,
		streamed("delete", "109876543210987654321"):                                                                                                                 `deleted 109876543210987654321`,
		streamed("notification", `{"id": "5", "type": "favourite"}`):                                                                                                `not a post`,
		`{"id": "5", "type": "follow", "account": {"id": "7"}}`:                                                                                                     `not a post`,
		`{"stream": ["user"], "event": "filters_changed"}`:                                                                                                          `not a post`,
	},
	"reddit": {
		`{"kind": "t3", "data": {"name": "t3_a", "title": "Q &amp; A", "selftext": "&gt; 1 &lt; 2 &amp;lt; &copy;", "edited": false}}`: `new t3_a "Q & A\n\n> 1 < 2 &lt; &copy;" rebuilt`,
		`{"name": "t3_a", "title": "A link", "selftext": ""}`:                                                                          `new t3_a "A link" rebuilt`,
		`{"kind": "t1", "data": {"name": "t1_b", "body": "No.", "edited": 1767225600.0}}`:                                              `edited t1_b "No." rebuilt`,
		`{"name": "t1_b", "body": "It was [removed] later"}`:                                                                           `new t1_b "It was [removed] later" rebuilt`,
		`{"name": "t1_b", "body": "[deleted]"}`:                                                                                        `deleted t1_b`,
		`{"kind": "t3", "data": {"name": "t3_a", "title": "Gone", "selftext": "[removed]"}}`:                                           `deleted t3_a`,
		`{"kind": "t5", "data": {"name": "t5_c", "title": "A subreddit"}}`:                                                             `not a post`,
	},
	"x": {
		`{"data": {"id": "1890000000000000001", "text": "Short", "lang": "en"}}`:                 `new 1890000000000000001 "Short" [en]`,
		`{"data": {"id": 1890000000000000001, "text": "Cut…", "note_tweet": {"text": "Whole"}}}`: `new 1890000000000000001 "Whole"`,
		`{"data": {"id": "l1", "liked_tweet_id": "189"}}`:                                        `not a post`,
		`{"data": {"scrub_geo": {"user": {"id": "7"}}}}`:                                         `not a post`,
		`{"data": {"id": "189", "text": "Hi", "withheld": {"country_codes": ["DE"]}}}`:           `new 189 "Hi"`,
		`{"data": {"delete": {"tweet": {"id": "189", "author_id": "7"}}}}`:                       `deleted 189`,
	},
	extract.Plain: {
		`{"text": "not JSON here"}`: `new posts/2/41 "{\"text\": \"not JSON here\"}"`,
		"caf\xe9 \xf0\x9f open":     "new posts/2/41 \"caf\ufffd \ufffd\ufffd open\" rebuilt",
	},
}

func TestPresets(t *testing.T) {
	for name, cases := range samples {
		t.Run(name, func(t *testing.T) { expect(t, extract.Presets[name], cases) })
	}
}

func TestAPostUnderTheWrongPresetFailsAndNamesItsFields(t *testing.T) {
	for name, shape := range extract.Presets {
		for own, cases := range samples {
			for value, want := range cases {
				if own == name || own == extract.Plain || shape.Plain || !strings.HasPrefix(want, "new") {
					continue
				}
				if got := summary(read(t, roomy(shape), fromKafka(value))); !strings.Contains(got, "its fields are [") {
					t.Errorf("preset %q on %s: %s", name, value, got)
				}
			}
		}
	}
}

func TestANearMissFails(t *testing.T) {
	for _, c := range [][2]string{
		{"bluesky", `{"did": "did:plc:abc", "post": {"text": "Hi"}}`},
		{"mastodon", `{"event": "post.created", "payload": {"id": "1", "text": "Hi"}}`},
		{"mastodon", streamed("update", `{"content": "<p>No id</p>"}`)},
		{"reddit", `{"name": "t3_a", "text": "Under another name"}`},
		{"reddit", `{"title": "No id"}`},
		{"x", `{"data": {"id": "1", "body": "Hi"}, "errors": [{"title": "Not Found Error"}]}`},
		{"x", `{"data": {"user_delete": {"account": "7"}}}`},
		{"x", `{}`},
	} {
		if got := summary(read(t, roomy(extract.Presets[c[0]]), fromKafka(c[1]))); !strings.Contains(got, "its fields are [") {
			t.Errorf("%s: %s", c, got)
		}
	}
}

func exampleShape(t *testing.T, name string) extract.Shape {
	t.Helper()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	config.AddFlags(flags, config.Defaults())
	if err := flags.Set("config", "../../../docs/examples/"+name); err != nil {
		t.Fatal(err)
	}
	s, err := config.Load(flags, config.Defaults(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return extract.Presets[s.Preset].With(extract.Shape{
		Text: s.InputText, ID: s.InputID, KeyID: s.InputKeyID, Language: s.InputLanguage, PreviousText: s.InputPreviousText,
		SkipWhen: s.InputSkipWhen, DeletedWhen: s.InputDeletedWhen, EditedWhen: s.InputEditedWhen,
	})
}

func TestTheDebeziumExample(t *testing.T) {
	shape := exampleShape(t, "debezium.yaml")
	for change, want := range map[string]string{
		`{"op": "c", "before": null, "after": {"id": 7, "body": "Hi"}}`:                           `new 7 "Hi"`,
		`{"op": "r", "before": null, "after": {"id": 7, "body": null}}`:                           `new 7 ""`,
		`{"op": "u", "before": null, "after": {"id": 7, "body": "Hi"}}`:                           `edited 7 "Hi"`,
		`{"op": "u", "before": {"id": 7, "body": "Hi"}, "after": {"id": 7, "body": "Hi all"}}`:    `edited 7 "Hi all" was "Hi"`,
		`{"op": "u", "before": null, "after": {"id": 7, "body": "__debezium_unavailable_value"}}`: `not a post`,
		`{"op": "d", "before": {"id": 7, "body": ""}, "after": null}`:                             `deleted 7`,
		`{"op": "t", "before": null, "after": null}`:                                              `not a post`,
	} {
		expect(t, shape, map[string]string{change: want, `{"schema": {"type": "struct"}, "payload": ` + change + `}`: want})
	}
	for _, key := range []string{`{"id": 7}`, `{"schema": {}, "payload": {"id": 7}}`} {
		tombstone := fromKafka("")
		tombstone.Key, tombstone.Value = []byte(key), nil
		if got := summary(read(t, roomy(shape), tombstone)); got != "deleted 7" {
			t.Errorf("key %s: %s", key, got)
		}
	}
}

func TestTheCloudEventsExample(t *testing.T) {
	event := func(kind, data string) string {
		return fmt.Sprintf(`{"specversion": "1.0", "id": "e-1", "source": "/forum", "type": "com.example.%s", "data": %s}`, kind, data)
	}
	expect(t, exampleShape(t, "cloudevents.yaml"), map[string]string{
		event("post.created", `{"id": "p", "title": "Hi", "text": "All well?", "lang": "en"}`): `new p "Hi\n\nAll well?" [en] rebuilt`,
		event("post.updated", `"{\"id\": \"p\", \"text\": \"All well.\"}"`):                    `edited p "All well." rebuilt`,
		event("post.deleted", `{"id": "p"}`):                                                   `deleted p`,
		event("user.joined", `{"id": "u"}`):                                                    `not a post`,
	})
}

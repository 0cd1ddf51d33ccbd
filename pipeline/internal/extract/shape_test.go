package extract_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/suasion/suasion/pipeline/internal/extract"
)

func own(shape extract.Shape) extract.Shape { return extract.Presets[""].With(shape) }

func TestAShapeOfTheUsersOwn(t *testing.T) {
	expect(t, own(extract.Shape{
		Text: []string{"post.subject", "post.html | post.long body as HTML"}, ID: "{site}:{post.n}",
		SkipWhen: []string{"type != new post|gone", "post.draft=true & !post.shared"}, DeletedWhen: []string{"type=gone"},
	}), map[string]string{
		`{"site": "s", "post": {"n": 1, "subject": "A", "long body": "<i>B</i>"}}`:                     `new s:1 "A\n\nB" rebuilt`,
		`{"site": "s", "post.n": 1, "post": {"subject": null, "html": null, "long body": "B"}}`:        `new s:1 "B" rebuilt`,
		`{"site": "s", "post": "{\"n\": 1, \"subject\": \"A\", \"html\": \"B\"}", "type": "new post"}`: `new s:1 "A\n\nB" rebuilt`,
		`{"site": "s", "post": {"n": 1, "subject": "A", "html": "", "draft": true, "shared": "yes"}}`:  `new s:1 "A" rebuilt`,
		`{"site": "s", "post": {"n": 1, "subject": "A", "html": "", "draft": true}}`:                   `not a post`,
		`{"type": "like"}`: `not a post`,
		`{"type": "gone", "site": "s", "post": {"n": 1}}`: `deleted s:1`,
		`{"type": "gone", "site": "s"}`:                   `failed: the record has no "post.n"; its fields are ["site" "type"]`,
		`{"post": {"n": 1, "subject": "A", "html": "B"}}`: `failed: the record has no "site"; its fields are ["post"]`,
		`{"site": "s", "post": {"n": 1, "html": "B"}}`:    `failed: the record has no "post.subject"; its fields are ["post" "site"], and those of "post" are ["html" "n"]`,
	})
}

func TestADeletionNeedsItsID(t *testing.T) {
	expect(t, own(extract.Shape{DeletedWhen: []string{"removed=true"}}), map[string]string{
		`{"removed": true, "id": 4}`: `deleted 4`,
		`{"removed": true}`:          `failed: the record has no "id"; its fields are ["removed"]`,
	})
}

func TestWrongNotationNamesItsSetting(t *testing.T) {
	for want, shape := range map[string]extract.Shape{
		`input_text: "body" can be read "as html"`:            own(extract.Shape{Text: []string{"body as markdown"}}),
		`input_text: "a||b" has an empty path`:                own(extract.Shape{Text: []string{"a||b"}}),
		`input_id: "{a}/{b" needs a path in each`:             own(extract.Shape{ID: "{a}/{b"}),
		`input_skip_when: rule "a==b": write a test as`:       own(extract.Shape{SkipWhen: []string{"a==b"}}),
		`input_skip_when: rule "a = 'b'": write a test as`:    own(extract.Shape{SkipWhen: []string{"a = 'b'"}}),
		`input_skip_when: rule "!tpyo" must also test`:        own(extract.Shape{SkipWhen: []string{"!tpyo"}}),
		`input_deleted_when: rule "a && b": " " has an empty`: own(extract.Shape{DeletedWhen: []string{"a && b"}}),
		`plain text has no fields`:                            extract.Presets[extract.Plain].With(extract.Shape{ID: "id"}),
	} {
		if _, err := extract.NewExtractor(roomy(shape)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestHTML(t *testing.T) {
	const link = `<a href="https://example.com/a/long/path"><span class="invisible">https://</span><span class="ellipsis">example.com/a/lo</span><span class="invisible">ng/path</span></a>`
	for markup, want := range map[string]string{
		`<p>See ` + link + ` now</p>`: "See https://example.com/a/long/path now",
		`<p><span class="h-card"><a href="x">@<span>sam</span></a></span> <a href="y">#<span>tea</span></a></p>`: "@sam #tea",
		`<p class="quote-inline">RE: ` + link + `</p><p>My view</p>`:                                             "My view",
		`<p>Mine<span class="x quote-inline"><br/>RE: ` + link + `</span> too</p>`:                               "Mine too",
		`<p class="quote-inline">RE: never closed<p>My view`:                                                     "My view",
		`one<br><br>two<ul><li>a</li><li>b</li></ul>`:                                                            "one\n\ntwo\n\na\nb",
		`tr<b></b>ai<!-- x -->tor&nbsp;&#39;&lt;p&gt;&#x1F600;`:                                                  "traitor\u00a0'<p>😀",
		`<style>p{}</style>1 < 2<script>if (a<b) "</p>"</script>`:                                                "1 < 2",
		strings.Repeat("<div>", 50000) + "deep":                                                                  "deep",
	} {
		value, _ := json.Marshal(map[string]string{"text": markup})
		options := roomy(own(extract.Shape{Text: []string{"text as html"}}))
		if post, err := read(t, options, fromKafka(string(value))); err != nil || post.Text != want {
			t.Errorf("%.200s: got %q (%v), want %q", markup, post.Text, err, want)
		}
	}
}

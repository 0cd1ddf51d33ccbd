package httpapi_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/service/httpapi"
	"github.com/suasion/suasion/pipeline"
)

func withPreset(name string) change {
	return func(_ *httpapi.Server, o *pipeline.Options) { o.Input.Preset = name }
}

func wantInsult(t *testing.T, got result, id string) {
	t.Helper()
	if got.ID != id || got.Outcome != "scored" || !slices.Equal(got.Techniques.Labels, []string{"Insult"}) || len(got.Spans.Spans) == 0 {
		t.Fatalf("got %+v, want an insult with the id %s", got, id)
	}
	if span := got.Spans.Spans[0]; string([]rune(got.Text)[span.Start:span.End]) != span.Text {
		t.Errorf("%+v does not index %q", span, got.Text)
	}
}

func TestOneRecordGivesAnObjectAndAnArrayAnArray(t *testing.T) {
	s := start(t)
	wantInsult(t, decoded[result](s.post(`{"id": "p1", "text": "`+insult+`"}`, "Content-Type: application/json")), "p1")
	wantInsult(t, decoded[[]result](s.post("\r\n [" + draft + "]\n"))[0], "1")
	if got := s.post("[]").want(http.StatusOK).body; got != "[]\n" {
		t.Errorf("an empty array gave %s", got)
	}
}

func TestAByteOrderMarkIsRead(t *testing.T) {
	s := start(t)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("[" + draft + "]")
	kafkatest.Must(t, err)
	for _, body := range []string{"\ufeff[" + draft + "]", wide} {
		wantInsult(t, decoded[[]result](s.post(body))[0], "1")
	}
}

func TestADraftNeedsNoIDInAnyPreset(t *testing.T) {
	drafts := map[string]string{
		"":         `{"text": %q}`,
		"bluesky":  `{"commit": {"record": {"text": %q}}}`,
		"mastodon": `{"content": %q}`,
		"plain":    `%q`,
		"reddit":   `{"body": %q}`,
		"x":        `{"data": {"text": %q}}`,
	}
	for _, preset := range append(pipeline.Presets(), "") {
		t.Run(preset, func(t *testing.T) {
			s, body := start(t, withPreset(preset)), fmt.Sprintf(drafts[preset], insult)
			wantInsult(t, decoded[result](s.post(body, "Content-Type: application/json")), "1")
			wantInsult(t, decoded[[]result](s.post(arrayOf(2, body), "Content-Type: application/json; charset=utf-8"))[1], "2")
		})
	}
}

func TestAPlainTextIsNeverTakenForJSON(t *testing.T) {
	s := start(t, withPreset(pipeline.Plain))
	for _, text := range []string{insult, `["` + insult + `"]`, insult + " 100%+a&b=c"} {
		if got := decoded[result](s.post(text)); got.Text != text {
			t.Errorf("%s gave %+v", text, got)
		}
	}
	s.post("").want(http.StatusOK, `"skipped"`, "no text")
	s.post(insult, "Content-Type: application/json").want(http.StatusBadRequest, "text/plain")
	s.post(`[null, "", {}]`, "Content-Type: application/json").want(http.StatusOK,
		`"id":"1","outcome":"failed","reason":"with the plain preset`, `"id":"2","outcome":"skipped"`, `"id":"3","outcome":"failed"`)
}

func TestABadElementFailsAlone(t *testing.T) {
	s := start(t, func(_ *httpapi.Server, o *pipeline.Options) { o.Input.MaxRecordBytes, o.Input.MaxTextBytes = 300, 100 })
	elements := []string{
		draft, `null`, `7`, `"text"`, `[` + draft + `]`, `{"id": "p6"}`, `{"text": {}}`,
		`{"text": "` + strings.Repeat("a", 101) + `"}`, `{"other": "` + strings.Repeat("a", 300) + `"}`, `{"text": " "}`, draft,
	}
	results := decoded[[]result](s.post("[" + strings.Join(elements, ",") + "]"))
	var got []string
	for _, r := range results {
		got = append(got, r.ID+" "+r.Outcome)
	}
	want := []string{"1 scored", "2 failed", "3 failed", "4 failed", "5 failed", "p6 failed", "7 failed", "8 failed", "9 failed", "10 skipped", "11 scored"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	wantInsult(t, results[10], "11")
	s.post(`{"id": "p1"}`).want(http.StatusOK, `"outcome":"failed"`, `"reason":`)
}

func TestARequestThatCannotBeReadIsRefused(t *testing.T) {
	s := start(t)
	for _, body := range []string{"", " ", insult, "[" + draft, draft + "\n" + draft, "[" + draft + ",]", "\x00\x00\x00\x00\x01avro", strings.Repeat("[", 20_000)} {
		s.post(body).want(http.StatusBadRequest, "not valid JSON")
	}
	s.post(draft, "Content-Encoding: gzip").want(http.StatusUnsupportedMediaType)
	s.get("/v1/score").want(http.StatusMethodNotAllowed)

	cut := s.dial(len(draft)+1, draft)
	kafkatest.Must(t, cut.CloseWrite())
	s.replyOn(cut).want(http.StatusBadRequest, "cut short")
}

func TestCallersAtOnceEachGetTheirOwnAnswers(t *testing.T) {
	s := start(t)
	var replies []func() reply
	for i := range 64 {
		replies = append(replies, s.begin(fmt.Sprintf(`[{"id": "a%d", "text": %q}, {"text": "We met on day %[1]d."}]`, i, insult)))
	}
	for i, await := range replies {
		got := decoded[[]result](await())
		wantInsult(t, got[0], fmt.Sprint("a", i))
		if got[1].Text != fmt.Sprintf("We met on day %d.", i) {
			t.Errorf("caller %d got %+v", i, got[1])
		}
	}
}

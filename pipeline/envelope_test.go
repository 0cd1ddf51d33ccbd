package pipeline_test

import (
	"encoding/json"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/suasion/suasion/internal/proptest"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

func TestCommonFieldsAreWrittenAsEncodingJSONWould(t *testing.T) {
	someBytes := rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 3), func(b []byte) string { return string(b) })
	texts := rapid.OneOf(rapid.String(), rapid.StringMatching(`[ -~]{0,4}`), someBytes, rapid.SampledFrom([]string{"", "\u009b", "\u2028"}))
	times := rapid.SampledFrom([]time.Time{{}, time.UnixMilli(1767605400120).UTC(), time.Unix(1767605400, 0).In(time.FixedZone("", 3600))})
	fields := rapid.MapOf(texts, rapid.Just(json.RawMessage("[1, \"<\u009b\"]")))
	proptest.Check(t, func(rt *rapid.T) {
		text := func() string { return texts.Draw(rt, "text") }
		source := record.Source{Topic: text(), Partition: rapid.Int().Draw(rt, "partition"), Offset: rapid.Int64().Draw(rt, "offset"), Timestamp: times.Draw(rt, "time")}
		r := record.Result{
			Record: record.Record{Source: source}, ID: text(), Outcome: record.Scored, Reason: text(), Author: text(), Text: text(),
			Fields: fields.Draw(rt, "fields"), Priority: rapid.Ptr(rapid.Float64Range(0, 1), true).Draw(rt, "priority"),
		}
		if source.Topic == "" {
			source = record.Source{}
		}
		want, _ := pipeline.Marshal(struct {
			Schema   int                        `json:"schema"`
			ID       string                     `json:"id"`
			Outcome  record.Outcome             `json:"outcome"`
			Reason   string                     `json:"reason,omitempty"`
			Author   string                     `json:"author,omitempty"`
			Source   record.Source              `json:"source,omitzero"`
			Fields   map[string]json.RawMessage `json:"fields,omitempty"`
			Text     string                     `json:"text,omitempty"`
			Priority *float64                   `json:"priority,omitempty"`
		}{pipeline.Schema, r.ID, r.Outcome, r.Reason, r.Author, source, r.Fields, r.Text, r.Priority})
		if got, err := pipeline.Combined(r); err != nil || string(got) != string(want) {
			rt.Fatalf("got %s, %v; want %s", got, err, want)
		}
	})
}

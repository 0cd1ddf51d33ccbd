package producer_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

func TestEveryCodecIsReadBackAndGzipIsTheDefault(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques)
	value := strings.Repeat("answer ", 100)
	for _, name := range append([]string{""}, config.Compressions...) {
		out := newProducer(t, k)
		out.Compression = name
		kafkatest.Must(t, out.Publish(t.Context(), ready(scored(0, name, value))))
	}

	codecs := map[string]uint8{}
	for _, r := range k.Records(techniques) {
		equal(t, value, string(r.Value))
		codecs[string(r.Key)] = r.Attrs.CompressionType()
	}
	equal(t, map[string]uint8{"": 1, "none": 0, "gzip": 1, "snappy": 2, "lz4": 3, "zstd": 4}, codecs)
}

func TestATopicsFaultStopsPublishingAndMakesNoDeadLetter(t *testing.T) {
	longest := deleted(0, kafkatest.Noise(1024))
	longest.Record.Source.Topic = strings.Repeat("t", 249)
	for name, result := range map[string]record.Result{"result": scored(0, "id", "answer"), "tombstone": longest} {
		for refusal, cause := range map[*kerr.Error]string{kerr.MessageTooLarge: "max.message.bytes", kerr.InvalidRecord: "validate schemas"} {
			t.Run(name+" "+refusal.Message, func(t *testing.T) {
				t.Parallel()
				k := kafkatest.Start(t, 1, techniques, dead)
				k.Fake().Fault(kfake.Fault{Keys: produceRequests, Topic: techniques, Err: refusal, Count: -1})

				p := start(t, k, ready(result, result, failed(1)))

				kafkatest.WantError(t, kafkatest.Receive(t, p.done), techniques, cause)
				equal(t, 0, len(p.acked)+len(k.Records(dead)))
			})
		}
	}
}

func TestADeadLetterTopicWithATinyLimitDoesNotTurnRecordsIntoStubs(t *testing.T) {
	t.Parallel()
	k := startWithLimit(t, "1000")
	ordinary := failed(0)
	ordinary.Record.Value = []byte(kafkatest.Noise(2000))

	kafkatest.WantError(t, newProducer(t, k).Publish(t.Context(), ready(ordinary)), dead, "max.message.bytes")
}

func TestNoOddRecordStopsPublishingOrLosesItsTombstone(t *testing.T) {
	t.Parallel()
	k := startWithLimit(t, "4000")
	result, tombstone, crowded := scored(0, "a", "answer"), deleted(1, "a"), failed(2)
	result.Record.Headers = []record.Header{{Key: "traceparent", Value: []byte(oversized)}}
	tombstone.Record.Headers = result.Record.Headers
	crowded.Record.Headers = make([]record.Header, 5000)
	out := newProducer(t, k)
	out.CopyHeaders, out.Compression = []string{"traceparent"}, "none"

	kafkatest.Must(t, out.Publish(t.Context(), ready(result, tombstone, crowded, scored(3, oversized, "huge id"))))

	written := k.Records(techniques)
	equal(t, []string{"answer", ""}, values(written))
	for i, r := range written {
		want := []string{"suasion-source-topic=posts", "suasion-source-partition=3", fmt.Sprint("suasion-source-offset=", i)}
		if r.Value == nil {
			want = append(want, "suasion-source-timestamp=2026-01-05T09:30:00Z")
		}
		equal(t, append(want, "suasion-omitted=headers"), headers(r))
	}
	equal(t, 2, len(k.Records(dead)))
}

func TestTheLargestSpansOfALegalTextFitADefaultTopic(t *testing.T) {
	type span struct {
		Label      string
		Start, End int
		Text       string `json:"text"`
		Score      float64
	}
	type answer struct {
		Text          string `json:"text"`
		Spans         []span `json:"spans"`
		QuotesOmitted bool   `json:"quotes_omitted,omitempty"`
	}
	// Every label quotes all of a text that does not compress, and every fourth character starts another span.
	want := answer{Text: kafkatest.Noise(config.DefaultMaxTextBytes)}
	for label := range 20 {
		want.Spans = append(want.Spans, span{fmt.Sprint("Technique ", label), 0, len(want.Text), want.Text, 0.5})
	}
	for at := 0; at < len(want.Text); at += 4 {
		want.Spans = append(want.Spans, span{fmt.Sprint("Technique ", want.Text[at]%20), at, at + 3, want.Text[at : at+3], float64(int(want.Text[at+1])*int(want.Text[at+2])%1e4) / 1e4})
	}
	value, err := json.Marshal(want)
	kafkatest.Must(t, err)
	k := kafkatest.Start(t, 1, techniques, dead)

	publish(t, k, scored(0, "id", string(value)))

	equal(t, 0, len(k.Records(dead)))
	var got answer
	kafkatest.Must(t, json.Unmarshal(k.Records(techniques)[0].Value, &got))
	for i := range want.Spans {
		want.Spans[i].Text = ""
	}
	if !got.QuotesOmitted || got.Text != want.Text || !slices.Equal(got.Spans, want.Spans) {
		t.Error("want the text and every span, with only the quotes left out")
	}
}

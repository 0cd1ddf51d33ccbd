package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/kafkatest"
)

func TestRedriveGivesTheAnswerThatTheRecordWouldHaveGot(t *testing.T) {
	kafka := kafkatest.Start(t, 1, defaultTopics()...)
	trace := []kgo.RecordHeader{{Key: "traceparent", Value: []byte("00-1")}}
	kafka.Produce(
		&kgo.Record{Topic: "posts", Value: []byte("clowns, not JSON")},
		&kgo.Record{Topic: "posts", Headers: trace, Value: []byte(`{"lang": "en", "text": "Those clowns are traitors!"}`)},
	)
	replayAll := func(flags ...string) exit {
		return runToEnd(t, "", append(techniquesOn(kafka, "replay", "--from", "earliest"), flags...)...)
	}
	wantSummary(t, replayAll("--output-prefix", "suasion", "--max-text-bytes", "5"), 0, "failed 2")

	wantSummary(t, runToEnd(t, "", techniquesOn(kafka, "redrive")...), 0, "scored 1", "failed 1, written to suasion.dead")
	wantSummary(t, runToEnd(t, "", techniquesOn(kafka, "redrive")...), 0, "scored 0", "failed 1")

	wantSummary(t, replayAll(), 0, "scored 1")
	describe := func(topic string) (messages []any) {
		for _, r := range kafka.Records(topic) {
			messages = append(messages, string(r.Key), string(r.Value), r.Headers)
		}
		return messages
	}
	if diff := cmp.Diff(describe("suasion.replay.techniques"), describe("suasion.techniques")); diff != "" {
		t.Error(diff)
	}
	if input := kafka.Records("posts"); len(input) != 2 || kafka.Fake().GroupInfo("suasion") != nil {
		t.Errorf("the input has %d records, and the live group is %v", len(input), kafka.Fake().GroupInfo("suasion"))
	}
}

func TestRedriveFailsWhenItPassesALetterOver(t *testing.T) {
	kafka := kafkatest.Start(t, 1, "suasion.techniques", "suasion.skipped", "suasion.dead")
	kafka.Produce(&kgo.Record{Topic: "suasion.dead", Value: []byte("clowns")})

	got := runToEnd(t, "", techniquesOn(kafka, "redrive")...)

	wantSummary(t, got, 1, "cannot redrive suasion.dead/0/0", "not redriven 1")
	if !strings.Contains(got.stderr, "could not be redriven") {
		t.Error(got.stderr)
	}
}

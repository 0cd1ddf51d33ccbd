package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/kafkatest"
)

var xStream = []string{
	`{"data": {"id": "1", "author_id": "7", "text": "Those clowns are traitors!", "edit_history_tweet_ids": ["1"]}}`,
	`{"data": {"id": "2", "author_id": "7", "text": "Yarın sabah erkenden pazara gidip taze sebze almayı düşünüyorum.", "edit_history_tweet_ids": ["1", "2"]}}`,
	`{"data": {"id": "3", "author_id": "7", "text": "Those people are wrong.", "edit_history_tweet_ids": ["1", "2", "3"]}}`,
	`{"errors": [{"title": "operational-disconnect"}]}`,
	`{"data": {"user_delete": {"user": {"id": "3"}}}}`,
	`{"data": {"id": "4", "author_id": "8", "text": "Good morning."}}`,
	`{"data": {"drop": {"tweet": {"id": "4", "author_id": "8"}}}}`,
	`{"data": {"delete": {"tweet": {"id": "suasion-author:3"}}}}`,
}

func outline(t *testing.T, message []byte) string {
	var m struct{ ID, Author, Outcome, Reason string }
	kafkatest.Must(t, json.Unmarshal(message, &m))
	return strings.TrimSpace(fmt.Sprintf("%s by %s: %s %s", m.ID, m.Author, m.Outcome, m.Reason))
}

func TestAReaderOfCompactedTopicsSeesEditsAndAccountEvents(t *testing.T) {
	kafka := kafkatest.Start(t, 1, defaultTopics()...)
	for _, value := range xStream {
		kafka.Produce(&kgo.Record{Topic: "posts", Value: []byte(value)})
	}
	service := start(t, "run", "--brokers", kafka.Addr(), "--preset", "x", "--tasks", "techniques")
	kafkatest.Eventually(t, func() (any, bool) {
		committed := kafka.Committed("suasion", "posts", 0)
		return committed, committed == int64(len(xStream))
	})
	service.stop()

	standing := map[string]string{}
	for _, topic := range []string{"suasion.techniques", "suasion.skipped"} {
		for _, r := range kafka.Records(topic) {
			if key := topic + " " + string(r.Key); r.Value == nil {
				delete(standing, key)
			} else {
				standing[key] = outline(t, r.Value)
			}
		}
	}
	want := map[string]string{
		"suasion.techniques 3":             "3 by 7: scored",
		"suasion.skipped suasion-author:3": "suasion-author:3 by 3: deleted account removed",
	}
	if diff := cmp.Diff(want, standing); diff != "" {
		t.Error(diff)
	}
	if dead := kafka.Records("suasion.dead"); len(dead) != 1 || string(dead[0].Value) != xStream[7] {
		t.Errorf("only the deletion of a reserved id should fail, and %d records did", len(dead))
	}
}

func TestScoreShowsEditsAndAccountEvents(t *testing.T) {
	result := runToEnd(t, strings.Join(xStream[2:5], "\n"), "score", "--preset", "x", "--tasks", "techniques")
	var got []string
	for line := range strings.Lines(result.stdout) {
		got = append(got, outline(t, []byte(line)))
	}
	want := []string{
		"1 by : deleted replaced by an edit", "2 by : deleted replaced by an edit", "3 by 7: scored",
		"2 by : skipped control frame", "suasion-author:3 by 3: deleted account removed",
	}
	if diff := cmp.Diff(want, got); diff != "" || result.code != 0 {
		t.Errorf("exit code %d, %s%s", result.code, result.stderr, diff)
	}
}

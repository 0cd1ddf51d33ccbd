package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/pipeline"
)

func TestAUsersTasksRunBesideTheStandardOnesAndPublishToTheirOwnTopics(t *testing.T) {
	k := kafkatest.Start(t, 1, "posts")
	k.Produce(&kgo.Record{Topic: "posts", Value: []byte(`{"id": "p1", "text": "the vile crook"}`)}, &kgo.Record{Topic: "posts", Key: []byte("gone")})
	service := start(t, "run", "--brokers", k.Addr(), "--create-topics", "--models", modeltest.Toy()+","+modeltest.RenamedToy(t))
	kafkatest.Eventually(t, func() (any, bool) {
		committed := k.Committed("suasion", "posts", 0)
		return committed, committed == 2
	})
	service.stop()

	for task, model := range map[string]string{"techniques": "toy@", "spans": "toy@", "politeness": "own@", "words": "own@"} {
		messages := k.Records("suasion." + task)
		if len(messages) != 2 || messages[1].Value != nil {
			t.Fatalf("%s has %d messages, and needs an answer and a tombstone", task, len(messages))
		}
		var answer pipeline.Answer
		kafkatest.Must(t, json.Unmarshal(messages[0].Value, &answer))
		for _, span := range answer.Spans {
			answer.Labels = append(answer.Labels, span.Label)
		}
		if answer.Task != task || !strings.HasPrefix(answer.Model, model) || strings.Join(answer.Labels, " ") != "Insult" {
			t.Errorf("%s got %s", task, messages[0].Value)
		}
	}
}

func TestAUsersTaskCannotPublishToAnInputTopic(t *testing.T) {
	k := kafkatest.Start(t, 1, "suasion.politeness")
	result := runToEnd(t, "", "run", "--brokers", k.Addr(), "--topic", "suasion.politeness", "--models", modeltest.RenamedToy(t))
	if result.code == 0 || !strings.Contains(result.stderr, "none of the output topics") {
		t.Errorf("got %+v", result)
	}
}

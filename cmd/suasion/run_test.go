package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
)

// answersOf gives messages by id and task, without their source.
func answersOf(t *testing.T, messages []string) map[string]map[string]any {
	t.Helper()
	answers := map[string]map[string]any{}
	for _, message := range messages {
		var fields map[string]any
		kafkatest.Must(t, json.Unmarshal([]byte(message), &fields))
		delete(fields, "source")
		answers[fmt.Sprint(fields["id"], "/", fields["task"])] = fields
	}
	return answers
}

func TestRunOnTheBrokerCommandPublishesWhatScorePrints(t *testing.T) {
	broker := start(t, "broker", "--port", "0")
	defer broker.stop()
	var listening struct{ Address string }
	kafkatest.Must(t, json.Unmarshal([]byte(broker.await("listening")), &listening))
	client, err := kgo.NewClient(kgo.SeedBrokers(listening.Address), kgo.ConsumeRegex(), kgo.ConsumeTopics(`^suasion\.`))
	kafkatest.Must(t, err)
	defer client.Close()

	inputs := []string{
		`{"id": "essay", "text": "` + strings.Repeat("I think that school should start later, because sleep matters. ", 12) + `"}`,
		`{"id": "gap", "clarification": {"sentence": "Rinse ______ well.", "fillers": ["the brush", "the ceiling"]}}`,
	}
	for i := range 20 {
		inputs = append(inputs, fmt.Sprintf(`{"id": %d, "text": "Those %d corrupt clowns are traitors!"}`, i, i*i*i))
	}
	want := answersOf(t, strings.Split(strings.TrimSpace(runToEnd(t, strings.Join(inputs, "\n"), "score").stdout), "\n"))
	if len(want) != 3+1+2*20 {
		t.Fatalf("score gave %d messages", len(want))
	}

	const broken = `{"text": "clowns, cut off`
	records := []*kgo.Record{{Topic: "posts", Key: []byte("author"), Value: []byte(broken)}, {Topic: "posts", Key: []byte("gone")}}
	for i, input := range inputs {
		records = append(records, &kgo.Record{Topic: "posts", Key: fmt.Append(nil, "author", i), Value: []byte(input)})
	}
	ctx := kafkatest.Context(t)
	kafkatest.Must(t, client.ProduceSync(ctx, records...).FirstErr())

	service := start(t, "run", "--brokers", listening.Address)
	var published, dead, tombstones []string
	for len(published)+len(dead)+len(tombstones) < len(want)+1+5 {
		fetches := client.PollFetches(ctx)
		kafkatest.Must(t, fetches.Err())
		for _, r := range fetches.Records() {
			switch {
			case r.Topic == "suasion.dead":
				dead = append(dead, string(r.Key)+" "+string(r.Value))
			case r.Value == nil:
				tombstones = append(tombstones, string(r.Key))
			case !strings.Contains(string(r.Value), fmt.Sprintf(`"id":%q,"outcome":"scored","task":%q`, r.Key, strings.TrimPrefix(r.Topic, "suasion."))):
				t.Fatalf("%s is under key %s on %s", r.Value, r.Key, r.Topic)
			default:
				published = append(published, string(r.Value))
			}
		}
	}
	service.stop()

	if diff := cmp.Diff(want, answersOf(t, published)); diff != "" {
		t.Error(diff)
	}
	if got := fmt.Sprint(dead, tombstones); got != "[author "+broken+"] [gone gone gone gone gone]" {
		t.Errorf("dead letters and tombstones: %s", got)
	}
	if log := service.log.String(); strings.Contains(log, "clowns") || !strings.Contains(log, "dead-letter") {
		t.Errorf("the log should report the dead letter and hold no text:\n%s", log)
	}
}

// backlog starts the service on some posts, and returns when its first write is being held up.
func backlog(t *testing.T, posts int, flags ...string) (kafka *kafkatest.Kafka, service *process, resume func()) {
	kafka = kafkatest.Start(t, 1, defaultTopics()...)
	var records []*kgo.Record
	for i := range posts {
		records = append(records, &kgo.Record{Topic: "posts", Value: fmt.Appendf(nil, `{"id": "same", "text": "%s"}`, strings.Repeat("word ", 1+i%7))})
	}
	kafka.Produce(records...)
	stalled, resume := kafka.Stall(kmsg.Produce)
	service = start(t, append([]string{"run", "--brokers", kafka.Addr(), "--tasks", "techniques"}, flags...)...)
	kafkatest.Receive(t, stalled)
	return kafka, service, resume
}

func TestSIGTERMPublishesInOrderAndCommitsAllThatWasTaken(t *testing.T) {
	kafka, service, resume := backlog(t, 300)
	service.signal(syscall.SIGTERM)
	service.await("draining")
	resume()
	if code := service.wait(); code != 0 {
		t.Fatalf("exit code %d:\n%s", code, &service.log)
	}
	published := kafka.Records("suasion.techniques")
	if committed := kafka.Committed("suasion", "posts", 0); committed < 1 || committed != int64(len(published)) {
		t.Errorf("%d were published and %d committed", len(published), committed)
	}
	for offset, r := range published {
		if !strings.Contains(string(r.Value), fmt.Sprintf(`"offset":%d,`, offset)) {
			t.Fatalf("message %d is %s", offset, r.Value)
		}
	}
}

func TestWorkThatMissesTheDrainDeadlineIsNotCommitted(t *testing.T) {
	kafka, service, _ := backlog(t, 10, "--drain-timeout", "50ms")
	service.stop()
	if committed := kafka.Committed("suasion", "posts", 0); committed > 0 || !strings.Contains(service.log.String(), "deadline missed") {
		t.Errorf("offset %d was committed:\n%s", committed, &service.log)
	}
}

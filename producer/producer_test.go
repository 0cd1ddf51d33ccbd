package producer_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

var produceRequests = []kmsg.Key{kmsg.Produce}

func TestTopicNamesShareThePrefix(t *testing.T) {
	topics := producer.Topics{Prefix: "a.b"}
	equal(t, []string{"a.b.spans", "a.b.dead", "a.b.skipped"}, []string{topics.Task("spans"), topics.Dead(), topics.Skipped()})
}

func TestAnswersAndTombstonesCarryTheIDAndTheSource(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques, spans)
	edit := scored(41, "p1", "answer")
	edit.Messages = append(edit.Messages, record.Message{Task: "spans"})

	publish(t, k, edit)

	for topic, value := range map[string][]byte{techniques: []byte("answer"), spans: nil} {
		records := k.Records(topic)
		equal(t, 1, len(records))
		equal(t, "p1", string(records[0].Key))
		equal(t, value, records[0].Value)
		want := []string{"suasion-source-topic=posts", "suasion-source-partition=3", "suasion-source-offset=41"}
		if value == nil {
			want = append(want, "suasion-source-timestamp=2026-01-05T09:30:00Z")
		}
		equal(t, want, headers(records[0]))
	}
}

func TestKeysLandWhereJavaClientsPutThemInOneRequestToAllReplicas(t *testing.T) {
	t.Parallel()
	const partitions, count = 7, 200
	k := kafkatest.Start(t, partitions, techniques)
	requests := k.Fake().Fault(kfake.Fault{Keys: produceRequests, Observe: true, Count: -1, When: func(r kmsg.Request) bool {
		return r.(*kmsg.ProduceRequest).Acks == -1
	}})
	var results []record.Result
	for i := range count {
		results = append(results, scored(i, fmt.Sprint("post-", i), "answer"))
	}

	publish(t, k, results...)

	equal(t, 1, requests.Hits())
	records := k.Records(techniques)
	equal(t, count, len(records))
	java := kgo.StickyKeyPartitioner(nil).ForTopic(techniques)
	for _, rec := range records {
		equal(t, java.Partition(rec, partitions), int(rec.Partition))
	}
}

func TestAResultIsAcknowledgedOnlyWhenAllItsMessagesAre(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques, spans)
	fault := k.Fake().Fault(kfake.Fault{Keys: produceRequests, Topic: spans, Err: kerr.NotEnoughReplicas, Count: -1})
	both := scored(0, "p1", "answer")
	both.Messages = append(both.Messages, record.Message{Task: "spans", Value: []byte("answer")})
	results := make(chan record.Result)
	p := start(t, k, results)

	results <- both
	kafkatest.Must(t, fault.Wait(kafkatest.Context(t), 2))
	results <- record.Result{Record: input(1), Outcome: record.Skipped}

	equal(t, 1, kafkatest.Receive(t, p.acked)) // it has nothing to wait for
	equal(t, 0, len(p.acked))
	fault.Remove()
	equal(t, 0, kafkatest.Receive(t, p.acked)) // with the channel still open
	close(results)
	kafkatest.Must(t, kafkatest.Receive(t, p.done))
	equal(t, []string{"answer"}, values(k.Records(techniques)))
}

func TestEachRecordGetsItsOwnAcknowledgementEvenFromOneOffset(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques, dead)
	results := []record.Result{scored(7, "p1", "answer"), failed(7), {Record: input(7), Outcome: record.Skipped}}
	acks := make([]int, len(results))
	for i := range results {
		results[i].Record.Source.Ack = func() { acks[i]++ }
	}

	publish(t, k, results...)

	equal(t, []int{1, 1, 1}, acks)
}

func TestFailedWritesAreRetriedInOrderAndLandOnce(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques)
	const count = 3000 // several batches
	// Every other request fails, each in its own way. A timed-out one lands all the same.
	requests := 0
	k.Fake().ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake().KeepControl()
		switch requests++; requests {
		case 1:
			return nil, errors.New("connection cut"), true
		case 3:
			k.Fake().Fault(kfake.Fault{Keys: produceRequests, Err: kerr.RequestTimedOut})
		case 5:
			k.Fake().Fault(kfake.Fault{Keys: produceRequests, Err: kerr.NotLeaderForPartition})
		}
		return nil, nil, false
	})
	var results []record.Result
	var want []string
	for i := range count {
		want = append(want, fmt.Sprintf("%04d", i))
		results = append(results, scored(i, "one id", want[i]))
	}

	log := publish(t, k, results...)

	equal(t, want, values(k.Records(techniques)))
	if logged := strings.Count(log, "retrying"); logged < 3 {
		t.Errorf("%d of the 3 failures were logged", logged)
	}
}

func TestAnOutageHoldsResultsBackAndDropsNone(t *testing.T) {
	t.Parallel()
	const count = 5000
	k := kafkatest.Start(t, 1, techniques)
	restore := k.Outage()
	var results []record.Result
	for i := range count {
		results = append(results, scored(i, "id", fmt.Sprintf("%04d", i)))
	}
	queue := ready(results...)
	p := start(t, k, queue)

	p.log.Await("retrying")
	if taken := count - len(queue); taken > 2048 || len(p.acked) > 0 {
		t.Errorf("took %d results and acknowledged %d during the outage", taken, len(p.acked))
	}
	restore()

	kafkatest.Must(t, kafkatest.Receive(t, p.done))
	got := values(k.Records(techniques))
	if len(got) != count || len(p.acked) != count || !slices.IsSorted(got) {
		t.Errorf("wrote %d and acknowledged %d, want %d in order", len(got), len(p.acked), count)
	}
}

func TestAMovedLeaderIsFollowed(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques)
	publish(t, k, scored(0, "id", "before"))
	node, _, err := k.Fake().AddNode(-1, 0)
	kafkatest.Must(t, err)
	kafkatest.Must(t, k.Fake().MoveTopicPartition(techniques, 0, node))

	publish(t, k, scored(1, "id", "after"))

	equal(t, []string{"before", "after"}, values(k.Records(techniques)))
}

func TestCancellingAcknowledgesNothingUnconfirmed(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques)
	stalled, _ := k.Stall(kmsg.Produce)
	writing, idle := start(t, k, ready(scored(0, "id", "answer"))), start(t, k, make(chan record.Result))
	kafkatest.Receive(t, stalled)

	for _, p := range []*publisher{writing, idle} {
		p.cancel()
		if err := kafkatest.Receive(t, p.done); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		equal(t, 0, len(p.acked))
	}
}

func TestARefusedPermissionIsReturnedWithItsCause(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques, dead)
	k.Fake().Fault(kfake.Fault{Keys: produceRequests, Topic: techniques, Err: kerr.TopicAuthorizationFailed, Count: -1})

	p := start(t, k, ready(scored(0, "id", "answer")))

	kafkatest.WantError(t, kafkatest.Receive(t, p.done), techniques, "Authorization Failed")
	equal(t, 0, len(p.acked))
	equal(t, 0, len(k.Records(dead)))
}

func TestAnOutputTopicThatIsMissingOrDeletedIsAnError(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques)
	kafkatest.WantError(t, kafkatest.Receive(t, start(t, k, ready(failed(0))).done), `"out.dead" does not exist`)

	kafkatest.Must(t, k.Fake().DeleteTopic(techniques))

	p := start(t, k, ready(scored(1, "id", "answer")))
	kafkatest.WantError(t, kafkatest.Receive(t, p.done), `"out.techniques" does not exist`)
}

package producer_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

var oversized = "secret " + kafkatest.Noise(8000)

// startWithLimit starts a broker whose topics take that many bytes in a request.
func startWithLimit(t *testing.T, bytes string) *kafkatest.Kafka {
	k := kafkatest.Start(t, 1)
	for _, topic := range []string{techniques, dead} {
		kafkatest.Must(t, k.Fake().CreateTopic(topic, 1, map[string]string{"max.message.bytes": bytes}))
	}
	return k
}

func wantDiscreet(t *testing.T, log string) {
	t.Helper()
	if !strings.Contains(log, "dead-letter") || strings.Contains(log, "secret") {
		t.Errorf("want a log of dead letters with no text, key or reason, got %s", log)
	}
}

func TestAFailedRecordIsKeptWholeWithItsReason(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, dead)
	whole, null, empty := failed(7), failed(8), failed(9)
	whole.Record.Headers = []record.Header{{Key: "trace", Value: []byte("secret trace")}}
	null.Record.Key, null.Record.Value = nil, nil
	empty.Record.Key, empty.Record.Value = []byte{}, []byte{}

	log := publish(t, k, whole, null, empty)

	letters := k.Records(dead)
	equal(t, 3, len(letters))
	for i, result := range []record.Result{whole, null, empty} {
		equal(t, result.Record.Key, letters[i].Key)
		equal(t, result.Record.Value, letters[i].Value)
	}
	equal(t, []string{
		"trace=secret trace", "suasion-source-topic=posts", "suasion-source-partition=3", "suasion-source-offset=7",
		"suasion-source-timestamp=2026-01-05T09:30:00Z", "suasion-reason=secret reason", "suasion-format=1",
	}, headers(letters[0]))
	wantDiscreet(t, log)
	equal(t, true, strings.Contains(log, `"topic":"posts","partition":3,"offset":7`))
}

func TestAnOversizedResultIsDeadLetteredAndItsNeighboursAreUnharmed(t *testing.T) {
	t.Parallel()
	k := startWithLimit(t, "4000")

	log := publish(t, k, scored(0, "a", "first"), scored(1, "secret id", oversized), failed(2), scored(3, "c", "last"))

	equal(t, []string{"first", "last"}, values(k.Records(techniques)))
	letters := k.Records(dead)
	equal(t, []string{"secret text 1", "secret text 2"}, values(letters))
	if reason := header(letters[0], "suasion-reason"); !strings.Contains(reason, "too large for topic "+techniques) {
		t.Errorf("the reason is %q", reason)
	}
	wantDiscreet(t, log)
}

func TestResultsTooLargeOnlyTogetherAreAllWritten(t *testing.T) {
	t.Parallel()
	k := startWithLimit(t, "4000")
	var results []record.Result
	var want []string
	for i := range 9 {
		want = append(want, kafkatest.Noise(1500))
		results = append(results, scored(i, "id", want[i]))
	}

	publish(t, k, results...)

	equal(t, want, values(k.Records(techniques)))
	equal(t, 0, len(k.Records(dead)))
}

func TestAResultThatNoBrokerWouldReadIsNotSent(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques, dead)
	requests := k.Fake().Fault(kfake.Fault{Keys: produceRequests, Topic: techniques, Observe: true, Count: -1})
	out := newProducer(t, k)
	out.MaxRequestBytes = 16 << 10

	kafkatest.Must(t, out.Publish(t.Context(), ready(scored(0, "id", kafkatest.Noise(32<<10)))))

	equal(t, 0, requests.Hits())
	equal(t, 1, len(k.Records(dead)))
}

func TestAnOversizedDeadLetterLeavesAStubInItsPlace(t *testing.T) {
	t.Parallel()
	k := startWithLimit(t, "4000")
	bigValue, bigHeader, bigReason := failed(0), failed(1), failed(2)
	bigValue.Record.Value = []byte(oversized)
	bigHeader.Record.Headers = []record.Header{{Key: "blob", Value: []byte(oversized)}}
	bigReason.Reason = strings.Repeat("é", 5000)

	log := publish(t, k, bigValue, bigHeader, bigReason)

	letters := k.Records(dead)
	equal(t, 3, len(letters))
	for i, want := range []struct{ key, omitted, value string }{
		{"secret author", "value", "posts/3/0"},
		{"posts/3/1", "key,value,headers", "posts/3/1"},
		{"secret author", "", "secret text 2"},
	} {
		equal(t, want.key, string(letters[i].Key))
		equal(t, want.omitted, header(letters[i], "suasion-omitted"))
		equal(t, true, strings.Contains(string(letters[i].Value), want.value))
	}
	equal(t, "secret reason", header(letters[1], "suasion-reason"))
	equal(t, true, utf8.ValidString(header(letters[2], "suasion-reason")))
	wantDiscreet(t, log)
}

func TestAKeylessDeadLetterOnACompactedTopicIsGivenAKey(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, dead)
	// The embedded broker does not apply this rule of Kafka's by itself.
	k.Fake().Fault(kfake.Fault{Keys: produceRequests, Err: kerr.InvalidRecord, Count: -1, When: func(r kmsg.Request) bool {
		var batch kmsg.RecordBatch
		if err := batch.ReadFrom(r.(*kmsg.ProduceRequest).Topics[0].Partitions[0].Records); err != nil {
			t.Error(err)
		}
		records, err := kfake.BatchRecords(batch)
		for _, rec := range records {
			if rec.Key == nil {
				return true
			}
		}
		return err != nil
	}})
	keyless := failed(0)
	keyless.Record.Key = nil

	publish(t, k, keyless, failed(1))

	letters := k.Records(dead)
	equal(t, []string{"secret text 0", "secret text 1"}, values(letters))
	equal(t, "posts/3/0", string(letters[0].Key))
	equal(t, "true", header(letters[0], "suasion-key-added"))
	equal(t, "", header(letters[1], "suasion-key-added"))
}

func TestADeadLetterTopicThatTakesNothingStopsPublishing(t *testing.T) {
	t.Parallel()
	k := startWithLimit(t, "100")

	p := start(t, k, ready(failed(5)))

	kafkatest.WantError(t, kafkatest.Receive(t, p.done), dead, "posts/3/5", "Too Large")
	equal(t, 0, len(p.acked))
}

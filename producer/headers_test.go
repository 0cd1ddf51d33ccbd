package producer_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

func headersOf(pairs ...string) []record.Header {
	var all []record.Header
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		all = append(all, record.Header{Key: key, Value: []byte(value)})
	}
	return all
}

// lettersFor publishes the results and reads their dead letters back.
func lettersFor(t *testing.T, k *kafkatest.Kafka, results ...record.Result) []record.Record {
	t.Helper()
	publish(t, k, results...)
	letters, err := consumer.Peek(kafkatest.Context(t), k.Cluster, dead, len(results))
	kafkatest.Must(t, err)
	equal(t, len(results), len(letters))
	return letters
}

func TestChosenHeadersReachAnswersAndTombstonesButCannotForgeASource(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques, spans)
	traced := scored(7, "p1", "answer")
	traced.Messages = append(traced.Messages, record.Message{Task: "spans"})
	traced.Record.Headers = headersOf("tracestate=a", "cookie=secret", "traceparent=00-1", "tracestate=b",
		"suasion-source-offset=999", "Suasion-Reason=forged")
	out := newProducer(t, k)
	out.CopyHeaders = []string{"traceparent", "tracestate", "absent", "suasion-source-offset", "Suasion-Reason"}

	kafkatest.Must(t, out.Publish(t.Context(), ready(traced, scored(8, "p2", "answer"))))

	want := []string{
		"tracestate=a", "traceparent=00-1", "tracestate=b",
		"suasion-source-topic=posts", "suasion-source-partition=3", "suasion-source-offset=7",
	}
	equal(t, want, headers(k.Records(techniques)[0]))
	equal(t, append(want, "suasion-source-timestamp=2026-01-05T09:30:00Z"), headers(k.Records(spans)[0]))
	equal(t, 3, len(k.Records(techniques)[1].Headers))
}

func TestADeadLetterGivesItsRecordBackExactly(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, dead)
	results := []record.Result{failed(0), failed(1), failed(2), failed(3)}
	results[0].Record.Headers = headersOf("trace=1", "suasion-source-topic=earlier", "suasion-omitted=value", "suasion-key-added=true")
	results[1].Record.Key, results[1].Record.Value = nil, nil
	results[2].Record.Key, results[2].Record.Value = []byte{}, []byte{}
	results[3].Record.Source.Timestamp = time.Time{}

	for i, letter := range lettersFor(t, k, results...) {
		original, err := producer.Original(letter)
		kafkatest.Must(t, err)
		equal(t, results[i].Record, original)
	}
}

func TestAKeyAddedForACompactedTopicIsTakenOffAgain(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, dead)
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.InvalidRecord})
	keyless := failed(0)
	keyless.Record.Key = nil

	letter := lettersFor(t, k, keyless)[0]
	original, err := producer.Original(letter)

	kafkatest.Must(t, err)
	equal(t, "posts/3/0", string(letter.Key))
	equal(t, keyless.Record, original)
}

func TestAStubGivesOnlyItsSource(t *testing.T) {
	t.Parallel()
	large := failed(4)
	large.Record.Value = []byte(oversized)

	_, err := producer.Original(lettersFor(t, startWithLimit(t, "2000"), large)[0])

	stub, _ := errors.AsType[*producer.StubError](err)
	equal(t, &producer.StubError{Source: large.Record.Source, Omitted: "value", LastOffset: 4}, stub)
}

func TestADamagedLetterIsRefusedWithoutBeingQuoted(t *testing.T) {
	t.Parallel()
	intact := lettersFor(t, kafkatest.Start(t, 1, dead), failed(0))[0]
	for _, damage := range []string{
		"suasion-source-topic=secret text", "suasion-source-partition=-1", "suasion-source-offset=secret",
		"suasion-source-timestamp=secret", "suasion-format=secret", "suasion-format=", "suasion-omitted=secret",
	} {
		letter := intact
		letter.Headers = slices.Concat(intact.Headers, headersOf(damage))
		if _, err := producer.Original(letter); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave %v", damage, err)
		}
	}
}

package replay_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/zap"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

const (
	dead         = "out.dead"
	answers      = "out.spans"
	redriveGroup = "live.redrive"
)

func post(offset int64, value string) record.Record {
	return record.Record{
		Source:  record.Source{Topic: topic, Partition: 2, Offset: offset, Timestamp: noon},
		Key:     []byte("author"),
		Value:   []byte(value),
		Headers: []record.Header{{Key: "traceparent", Value: []byte("00-1")}},
	}
}

// scorer publishes through the real producer. It fails the records whose value holds failing.
func scorer(k *kafkatest.Kafka, failing string, seen *[]record.Record) consumer.Handler {
	out := producer.New(k.Cluster, producer.Topics{Prefix: "out"}, zap.NewNop())
	return kafkatest.Merged(func(ctx context.Context, records <-chan record.Record) error {
		results := make(chan record.Result, 100)
		go func() {
			defer close(results)
			for rec := range records {
				plain := rec
				plain.Source.Ack = nil // a function cannot be compared
				*seen = append(*seen, plain)
				if strings.Contains(string(rec.Value), failing) {
					results <- record.Result{Record: rec, Outcome: record.Failed, Reason: "secret reason"}
				} else {
					results <- record.Result{Record: rec, ID: "id", Outcome: record.Scored, Messages: []record.Message{{Task: "spans", Value: rec.Value}}}
				}
			}
		}()
		return out.Publish(ctx, results)
	})
}

// writeDeadLetters makes dead letters as the service does.
func writeDeadLetters(t *testing.T, k *kafkatest.Kafka, records ...record.Record) {
	t.Helper()
	queue := make(chan record.Record, len(records))
	for _, rec := range records {
		queue <- rec
	}
	close(queue)
	kafkatest.Must(t, scorer(k, "", new([]record.Record))(kafkatest.Context(t), []<-chan record.Record{queue}))
}

func redrive(t *testing.T, k *kafkatest.Kafka, failing string) (seen []record.Record) {
	t.Helper()
	newProcess(t).redrive(k, scorer(k, failing, &seen)).finish()
	return seen
}

func TestEachLetterIsRedrivenOnceAndOneThatFailsAgainWaitsForTheNextRun(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, dead, answers)
	equal(t, nil, redrive(t, k, "broken"))
	originals := []record.Record{post(41, "secret"), post(42, "secret, broken"), post(43, "secret too")}
	writeDeadLetters(t, k, originals...)

	equal(t, originals, redrive(t, k, "broken"))
	equal(t, 2, len(k.Records(answers)))
	equal(t, originals[1:2], redrive(t, k, "broken"))

	letters := k.Records(dead)
	equal(t, 5, len(letters))
	equal(t, letters[1].Headers, letters[4].Headers)

	equal(t, originals[1:2], redrive(t, k, "nothing"))
	equal(t, nil, redrive(t, k, "nothing"))
	equal(t, 3, len(k.Records(answers)))
}

func TestLettersOfOneRecordAreAllFinished(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 3, dead, answers)
	writeDeadLetters(t, k, slices.Repeat([]record.Record{post(7, "secret")}, 20)...)

	equal(t, 20, len(redrive(t, k, "nothing")))
	equal(t, nil, redrive(t, k, "nothing"))
}

func TestALetterWhoseAnswerWasNotWrittenIsRedrivenAgain(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, dead, answers)
	writeDeadLetters(t, k, post(1, "secret"), post(2, "secret"))
	writing, resume := k.Stall(kmsg.Produce)
	p := newProcess(t)
	p.options.DrainTimeout = 1
	p.redrive(k, scorer(k, "nothing", new([]record.Record)))
	kafkatest.Receive(t, writing)
	p.stop()
	kafkatest.Must(t, p.wait())
	kafkatest.WantError(t, p.summary.Err(), "stopped before the end")
	resume()

	equal(t, 2, len(redrive(t, k, "nothing")))
}

func TestStubsAndOtherRecordsAreNamedAndHoldUpNoOtherLetter(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, answers)
	kafkatest.Must(t, k.Fake().CreateTopic(dead, 1, map[string]string{"max.message.bytes": "2000"}))
	writeDeadLetters(t, k, post(41, "secret"+kafkatest.Noise(8000)))
	k.Produce(&kgo.Record{Topic: dead, Value: []byte("secret")})
	writeDeadLetters(t, k, post(42, "secret"))

	var seen []record.Record
	p := newProcess(t).redrive(k, scorer(k, "nothing", &seen))

	kafkatest.Must(t, p.wait())
	equal(t, []record.Record{post(42, "secret")}, seen)
	kafkatest.WantError(t, p.summary.Err(), "2 of the dead letters")
	contains(t, p.out.String(),
		"cannot redrive out.dead/0/0: it is a stub for posts/2/41",
		"suasion replay --topic posts --from 2:41 --to 2:42 --output-prefix out\n",
		"cannot redrive out.dead/0/1: it is not a dead letter")
	equal(t, false, strings.Contains(p.out.String(), "secret"))
	equal(t, 3, k.Committed(redriveGroup, dead, 0))
}

func TestLettersDeletedSinceTheLastRedriveAreReported(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, dead, answers)
	writeDeadLetters(t, k, post(1, "secret"))
	redrive(t, k, "nothing")
	writeDeadLetters(t, k, post(2, "secret"), post(3, "secret"))
	kafkatest.Must(t, k.Fake().DeleteRecords(dead, 0, 2))

	p := newProcess(t).redrive(k, scorer(k, "nothing", new([]record.Record)))

	p.finish()
	equal(t, 1, p.summary.LostOffsets)
}

func TestAPlacePastTheEndOfTheDeadLettersIsNotTakenForNothingToDo(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, dead, answers)
	writeDeadLetters(t, k, post(1, "secret"))
	var offsets kadm.Offsets
	offsets.AddOffset(dead, 0, 50, -1)
	kafkatest.Must(t, k.Admin().CommitAllOffsets(kafkatest.Context(t), redriveGroup, offsets))

	kafkatest.WantError(t, newProcess(t).redrive(k, nil).wait(), redriveGroup, "made anew")
}

package producer_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

func deleted(offset int, id string) record.Result {
	return record.Result{Record: input(offset), ID: id, Outcome: record.Deleted, Messages: []record.Message{{Task: "techniques"}}}
}

// intercept takes the next write away from the broker, as a slow network would. Deliver hands it over after all.
func intercept(t *testing.T, k *kafkatest.Kafka, then func()) (deliver func()) {
	held := make(chan *kmsg.ProduceRequest, 1)
	k.Fake().ControlKey(kmsg.Produce.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		held <- r.(*kmsg.ProduceRequest)
		then()
		return nil, errors.New("connection cut"), true
	})
	return func() {
		request := kafkatest.Receive(t, held)
		request.Topics[0].TopicID = k.Fake().TopicInfo(request.Topics[0].Topic).TopicID
		_, err := k.NewClient().SeedBrokers()[0].Request(kafkatest.Context(t), request)
		kafkatest.Must(t, err)
	}
}

func TestTheFirstCopyOfARepeatedWriteCannotLandAfterATombstone(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques)
	out, deliver := newProducer(t, k), intercept(t, k, func() {})

	kafkatest.Must(t, out.Publish(t.Context(), ready(scored(0, "id", "answer"))))
	kafkatest.Must(t, out.Publish(t.Context(), ready(deleted(1, "id"))))
	deliver()

	equal(t, []string{"answer", ""}, values(k.Records(techniques)))
}

func TestAnAbandonedWriteNeitherFollowsNorHidesTheNextGenerations(t *testing.T) {
	for name, want := range map[string][]string{"lands late": {""}, "landed unseen": {"answer", ""}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := kafkatest.Start(t, 1, techniques)
			ctx, missDeadline := context.WithCancel(t.Context())
			out, deliver := newProducer(t, k), sync.OnceFunc(intercept(t, k, missDeadline))
			kafkatest.WantError(t, out.Publish(ctx, ready(scored(0, "id", "answer"))), "canceled")

			if len(want) == 2 {
				deliver()
			}
			kafkatest.Must(t, out.Publish(t.Context(), ready(deleted(1, "id"))))
			deliver()

			equal(t, want, values(k.Records(techniques)))
		})
	}
}

func TestAMessageThatLandedBeforeItWasRefusedDoesNotHideTheNext(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques, dead)
	k.Fake().Fault(kfake.Fault{Keys: produceRequests, Err: kerr.RequestTimedOut}) // which lands
	k.Fake().Fault(kfake.Fault{Keys: produceRequests, Err: kerr.MessageTooLarge})
	out := newProducer(t, k)

	kafkatest.Must(t, out.Publish(t.Context(), ready(scored(0, "id", oversized))))
	kafkatest.Must(t, out.Publish(t.Context(), ready(deleted(1, "id"))))

	equal(t, []string{oversized, ""}, values(k.Records(techniques)))
}

func TestABrokerThatHasLostItsCountGetsEachMessageOnce(t *testing.T) {
	for _, loss := range []*kerr.Error{kerr.OutOfOrderSequenceNumber, kerr.UnknownProducerID, kerr.InvalidProducerEpoch, kerr.InvalidProducerIDMapping} {
		t.Run(loss.Message, func(t *testing.T) {
			t.Parallel()
			k := kafkatest.Start(t, 1, techniques)
			out := newProducer(t, k)
			for i := range 3 {
				if i == 1 {
					k.Fake().Fault(kfake.Fault{Keys: produceRequests, Err: loss})
				}
				kafkatest.Must(t, out.Publish(t.Context(), ready(scored(i, "id", fmt.Sprint(i)))))
			}

			records := k.Records(techniques)
			equal(t, []string{"0", "1", "2"}, values(records))
			if a, b := records[0], records[1]; a.ProducerID == b.ProducerID && a.ProducerEpoch == b.ProducerEpoch {
				t.Error("the refused identity is still in use")
			}
		})
	}
}

func TestAnAccountThatGetsNoProducerIDIsToldWhatToAllow(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, techniques)
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.InitProducerID}, Err: kerr.ClusterAuthorizationFailed, Count: -1})

	kafkatest.WantError(t, newProducer(t, k).Publish(t.Context(), ready(scored(0, "id", "answer"))), "IdempotentWrite")
}

func TestNothingIsSentWhileABrokerThrottles(t *testing.T) {
	t.Parallel()
	const pause = 500 * time.Millisecond
	k := kafkatest.Start(t, 1, techniques)
	arrivals := make(chan time.Time, 2)
	k.Fake().ControlKey(kmsg.Produce.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake().KeepControl()
		arrivals <- time.Now()
		response := r.ResponseKind().(*kmsg.ProduceResponse)
		response.ThrottleMillis = int32(pause.Milliseconds())
		response.Topics = []kmsg.ProduceResponseTopic{{Topic: techniques, Partitions: make([]kmsg.ProduceResponseTopicPartition, 1)}}
		return response, nil, true
	})
	out := newProducer(t, k)

	for i := range 2 {
		kafkatest.Must(t, out.Publish(t.Context(), ready(scored(i, "id", "answer"))))
	}

	if first, second := <-arrivals, <-arrivals; second.Sub(first) < pause {
		t.Errorf("the second write came after %s", second.Sub(first))
	}
	equal(t, 2*pause, out.Stats().Throttled)
}

func TestManyPartitionsOnSeveralBrokersShareRequestsOfTheSetSize(t *testing.T) {
	t.Parallel()
	const partitions, count, limit = 256, 1000, 32 << 10
	k := kafkatest.Start(t, partitions, techniques)
	node, _, err := k.Fake().AddNode(-1, 0)
	kafkatest.Must(t, err)
	for p := range int32(partitions / 2) {
		kafkatest.Must(t, k.Fake().MoveTopicPartition(techniques, p, node))
	}
	sizes := make(chan int, count)
	k.Fake().ControlKey(kmsg.Produce.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		sizes <- len(kmsg.NewRequestFormatter(kmsg.FormatterClientID("suasion")).AppendRequest(nil, r, 1))
		return nil, nil, false
	})
	var results []record.Result
	for i := range count {
		results = append(results, scored(i, fmt.Sprint("post-", i), kafkatest.Noise(200)))
	}
	out := newProducer(t, k)
	out.MaxRequestBytes = limit

	kafkatest.Must(t, out.Publish(t.Context(), ready(results...)))

	equal(t, count, len(k.Records(techniques)))
	var all []int
	for len(sizes) > 0 {
		all = append(all, <-sizes)
	}
	if len(all) >= partitions/4 || slices.Max(all) > limit {
		t.Errorf("the requests had these sizes: %v", all)
	}
}

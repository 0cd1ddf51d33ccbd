package producer_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/producer"
)

func newProducer(t *testing.T, k *kafkatest.Kafka) *producer.Producer {
	return producer.New(k.Cluster, producer.Topics{Prefix: "out"}, kafkatest.NewLog(t).Logger)
}

func TestStatsShowABlockedWriteAndCountOnlyAcknowledgedLetters(t *testing.T) {
	t.Parallel()
	k := startWithLimit(t, "4000")
	out, done := newProducer(t, k), make(chan error, 1)
	equal(t, producer.Stats{}, out.Stats())
	writing, resume := k.Stall(kmsg.Produce)
	go func() {
		done <- out.Publish(t.Context(), ready(scored(0, "a", "fine"), scored(1, "b", oversized), failed(2), failed(3)))
	}()

	kafkatest.Receive(t, writing)
	if blocked := out.Stats(); blocked.WritingSince.IsZero() || blocked.DeadLetters != 0 {
		t.Errorf("while blocked: %+v", blocked)
	}
	resume()

	kafkatest.Must(t, kafkatest.Receive(t, done))
	equal(t, producer.Stats{DeadLetters: 3, RefusedResults: 1}, out.Stats())
}

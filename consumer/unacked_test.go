package consumer_test

import (
	"context"
	"testing"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

func TestLargeRecordsWaitWhileTheHandlerHoldsManyAndSmallOnesDoNot(t *testing.T) {
	t.Parallel()
	const records, size, fit = 24, 4 << 20, 16
	k := kafkatest.Start(t, 2, topic)
	for range 2 {
		produceBatch(t, k, records/2, size, 0)
	}
	seen := make(chan record.Record, records)
	start(t, k, readPosts, func(_ context.Context, all <-chan record.Record) error {
		for rec := range all {
			seen <- rec
		}
		return nil
	})
	var held []record.Source
	for range fit {
		held = append(held, kafkatest.Receive(t, seen).Source)
	}

	k.Produce(posts(1, "small")...)
	small := kafkatest.Receive(t, seen).Source
	small.Ack()
	kafkatest.Eventually(t, func() (any, bool) {
		return nil, k.Committed(group, topic, small.Partition) == 1 || small.Partition == 0
	})
	if small.Partition != 1 || len(seen) > 0 {
		t.Fatal("more large records were delivered")
	}

	for _, source := range held {
		source.Ack()
	}
	for range records - fit {
		kafkatest.Receive(t, seen).Source.Ack()
	}
	awaitCommit(t, k, records)
}

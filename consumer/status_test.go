package consumer_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

func partition(id int) cluster.Partition { return cluster.Partition{Topic: topic, ID: id} }

func watched() (consumer.Config, *consumer.Status) {
	cfg := readPosts
	cfg.Status = new(consumer.Status)
	return cfg, cfg.Status
}

func awaitStatus(t *testing.T, status *consumer.Status, want ...consumer.PartitionStatus) {
	t.Helper()
	kafkatest.Eventually(t, func() (any, bool) {
		got := status.Partitions()
		return got, slices.Equal(got, want)
	})
}

func TestLagFollowsTheLogWhileTheHandlerIsBlockedAndThenFallsToZero(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 2, topic)
	noon := time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)
	backlog := posts(1, numbered(5)...)
	for i, rec := range backlog {
		rec.Timestamp = noon.Add(time.Duration(i) * time.Minute)
	}
	k.Produce(backlog...)
	cfg, status := watched()
	if status.Joined() || status.Partitions() != nil {
		t.Error("joined before the start")
	}

	released, release := context.WithCancel(t.Context())
	defer release()
	m := start(t, k, cfg, func(_ context.Context, records <-chan record.Record) error {
		for rec := range records {
			if rec.Source.Offset == 2 {
				<-released.Done()
			}
			rec.Source.Ack()
		}
		return nil
	})
	quiet := consumer.PartitionStatus{Partition: partition(0)}
	behind := consumer.PartitionStatus{Partition: partition(1), LagRecords: 3, Oldest: noon.Add(2 * time.Minute)}
	awaitStatus(t, status, quiet, behind)

	k.Produce(posts(1, numbered(10)...)...)
	behind.LagRecords += 10
	awaitStatus(t, status, quiet, behind)

	release()
	awaitStatus(t, status, quiet, consumer.PartitionStatus{Partition: partition(1)})
	joined := status.Joined()
	m.stop()
	if !joined || status.Joined() {
		t.Errorf("joined is %t while reading and %t after the stop", joined, status.Joined())
	}
}

func TestMarkersLeaveNoLagAndAnOpenTransactionIsAWait(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	transact(t, k, kgo.TryCommit, "a")
	transact(t, k, kgo.TryAbort, "aborted")
	leaveOpen(t, k, "open")
	cfg, status := watched()

	startReading(t, k, cfg).expect("a")

	kafkatest.Eventually(t, func() (any, bool) {
		got := status.Partitions()
		return got, len(got) == 1 && !got[0].WaitingSince.IsZero() && got[0] == consumer.PartitionStatus{Partition: partition(0), WaitingSince: got[0].WaitingSince}
	})
}

func TestLostOffsetsAreCountedOnceAcrossRebalances(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, numbered(7)...)...)
	commitFor(t, k, 2)
	kafkatest.Must(t, k.Fake().DeleteRecords(topic, 0, 5))
	cfg, status := watched()
	m := startReading(t, k, cfg)
	m.expect("5", "6")

	_, err := k.Admin().CreatePartitions(kafkatest.Context(t), 1, topic)
	kafkatest.Must(t, err)
	awaitStatus(t, status, consumer.PartitionStatus{Partition: partition(0)}, consumer.PartitionStatus{Partition: partition(1)})

	if lost := status.LostOffsets(); lost != 3 {
		t.Errorf("counted %d", lost)
	}
}

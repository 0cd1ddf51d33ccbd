package consumer_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

func TestACommitNeverPassesAnUnacknowledgedRecord(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, numbered(10)...)...)
	m := start(t, k, readPosts, func(_ context.Context, records <-chan record.Record) error {
		var acks sync.WaitGroup
		for rec := range records {
			if rec.Source.Offset != 4 {
				acks.Go(rec.Source.Ack)
			}
		}
		acks.Wait()
		return nil
	})

	awaitCommit(t, k, 4)
	m.stop()

	wantCommitted(t, k, 0, 4)
	startReading(t, k, readPosts).expect("4", "5", "6", "7", "8", "9")
}

func TestANewGroupStartsAtTheBeginningAndARestartResumes(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a", "b")...)
	first := startReading(t, k, readPosts)
	first.expect("a", "b")
	first.stop()
	if members := k.Fake().GroupInfo(group).Members; len(members) != 0 {
		t.Errorf("the stopped member is still in the group: %v", members)
	}

	k.Produce(posts(0, "c")...)

	startReading(t, k, readPosts).expect("c")
}

func TestAStopLetsTheHandlerFinishWhatItTook(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a", "b", "c")...)
	took := make(chan struct{}, 3)
	m := start(t, k, readPosts, func(ctx context.Context, records <-chan record.Record) error {
		var held []record.Source
		for rec := range records {
			held = append(held, rec.Source)
			took <- struct{}{}
		}
		if ctx.Err() != nil {
			return errors.New("cancelled before the drain deadline")
		}
		for _, source := range held {
			source.Ack()
		}
		return nil
	})
	for range 3 {
		kafkatest.Receive(t, took)
	}

	m.stop()

	wantCommitted(t, k, 0, 3)
}

func TestWorkThatMissesTheDrainDeadlineStaysUncommitted(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "quick", "slow", "never taken")...)
	cfg := readPosts
	cfg.DrainTimeout = time.Millisecond
	stuck := make(chan struct{})
	m := start(t, k, cfg, func(ctx context.Context, records <-chan record.Record) error {
		(<-records).Source.Ack()
		<-records
		close(stuck)
		<-ctx.Done()
		return ctx.Err()
	})
	kafkatest.Receive(t, stuck)

	m.stop()

	wantCommitted(t, k, 0, 1)
	m.log.Await("drain deadline missed")
}

func TestAHandlerErrorEndsTheRunAndKeepsFinishedWork(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a", "b")...)
	broken := errors.New("the model broke")

	err := start(t, k, readPosts, func(_ context.Context, records <-chan record.Record) error {
		(<-records).Source.Ack()
		return broken
	}).wait()

	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	wantCommitted(t, k, 0, 1)
}

func TestAHandlerThatQuitsEarlyIsAnErrorAndNotARejoinLoop(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)

	err := start(t, k, readPosts, func(context.Context, <-chan record.Record) error { return nil }).wait()

	kafkatest.WantError(t, err, "handler returned before")
}

func TestRebalancesBetweenTwoMembersLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	const partitions, perRound = 4, 10
	k := kafkatest.Start(t, partitions, topic)
	seen := make(chan record.Source, 1000)
	// Every rebalance finds all of its generation's work still unacknowledged.
	holdUntilDrain := func(_ context.Context, records <-chan record.Record) error {
		var held []record.Source
		for rec := range records {
			held = append(held, rec.Source)
			seen <- rec.Source
		}
		for _, source := range held {
			source.Ack()
		}
		return nil
	}
	next := map[int]int64{}
	round := func() {
		for p := range partitions {
			k.Produce(posts(p, numbered(perRound)...)...)
		}
		for range partitions * perRound {
			source := kafkatest.Receive(t, seen)
			if source.Offset != next[source.Partition] {
				t.Fatalf("partition %d gave offset %d, want %d", source.Partition, source.Offset, next[source.Partition])
			}
			next[source.Partition]++
		}
	}

	first := start(t, k, readPosts, holdUntilDrain)
	round()
	second := start(t, k, readPosts, holdUntilDrain)
	second.log.Await(`"partitions":{"posts":[`)
	round()
	first.stop()
	round()
	second.stop()

	for p := range partitions {
		wantCommitted(t, k, p, 3*perRound)
	}
}

func TestALateAcknowledgementDoesNotCountInTheNextGeneration(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a")...)
	acks := make(chan func(), 10)
	m := start(t, k, readPosts, func(_ context.Context, records <-chan record.Record) error {
		for rec := range records {
			acks <- rec.Source.Ack
		}
		return nil
	})
	late := kafkatest.Receive(t, acks)
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Heartbeat}})
	kafkatest.Receive(t, acks)

	late()
	m.stop()

	wantCommitted(t, k, 0, 0)
}

func TestABacklogStaysOnTheBrokerUntilTheHandlerAsks(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	client := k.NewClient(uncompressed)
	for range 10 {
		kafkatest.Must(t, client.ProduceSync(kafkatest.Context(t), posts(0, strings.Repeat("x", 200<<10))...).FirstErr())
	}
	further := k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Observe: true, Count: -1, When: func(r kmsg.Request) bool {
		return r.(*kmsg.FetchRequest).Topics[0].Partitions[0].FetchOffset > 1
	}})
	m := start(t, k, readPosts, func(_ context.Context, records <-chan record.Record) error {
		(<-records).Source.Ack()
		<-t.Context().Done()
		return context.Canceled
	})

	awaitCommit(t, k, 1)

	if further.Hits() > 0 {
		t.Error("fetched beyond the record that the handler has yet to take")
	}
	m.cancel()
}

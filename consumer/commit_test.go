package consumer_test

import (
	"context"
	"errors"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

// withhold hangs up on the first commit of an offset. It gives the request, for the test to deliver late.
func withhold(k *kafkatest.Kafka, offset int64) <-chan *kmsg.OffsetCommitRequest {
	held := make(chan *kmsg.OffsetCommitRequest, 1)
	k.Fake().ControlKey(kmsg.OffsetCommit.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		commit := request.(*kmsg.OffsetCommitRequest)
		if commit.Topics[0].Partitions[0].Offset != offset {
			return nil, nil, false
		}
		held <- commit
		return nil, errors.New("connection cut"), true
	})
	return held
}

func TestALateCommitCannotUndoALaterOne(t *testing.T) {
	t.Parallel()
	for name, leads := range map[string]bool{"the leader's": true, "a follower's": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := kafkatest.Start(t, 1, topic, "comments")
			if !leads {
				leader := startReading(t, k, consumer.Config{Topics: []string{"comments"}, Group: group})
				awaitCount(t, leader.joins, 1)
			}
			k.Produce(posts(0, "a")...)
			held := withhold(k, 1)
			m := startReading(t, k, readPosts)
			late := kafkatest.Receive(t, held)
			k.Produce(posts(0, "b")...)
			m.expect("a", "b")
			awaitCommit(t, k, 2)

			response, err := late.RequestWith(kafkatest.Context(t), k.NewClient())

			kafkatest.Must(t, err)
			if code := response.Topics[0].Partitions[0].ErrorCode; code != kerr.IllegalGeneration.Code {
				t.Errorf("the late commit got code %d", code)
			}
			wantCommitted(t, k, 0, 2)
		})
	}
}

func TestAStopCommitsItsDrainAfterAnUnansweredCommit(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a", "b")...)
	held := withhold(k, 1)
	stopped, stop := context.WithCancel(t.Context())
	m := start(t, k, readPosts, func(_ context.Context, records <-chan record.Record) error {
		first, second := <-records, <-records
		first.Source.Ack()
		<-stopped.Done()
		second.Source.Ack()
		return nil
	})
	kafkatest.Receive(t, held)

	m.cancel()
	stop()

	kafkatest.Must(t, m.wait())
	wantCommitted(t, k, 0, 2)
}

func TestASavedPlanIsCommittedAsFinishedAfterAnUnansweredCommit(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a", "b")...)
	log := kafkatest.NewLog(t).Logger
	ranges, err := consumer.Readable(t.Context(), k.Cluster, topic, log)
	kafkatest.Must(t, err)
	plan, err := consumer.SavePlan(t.Context(), k.Cluster, group, consumer.Plan{Ranges: ranges}, log)
	kafkatest.Must(t, err)
	held := withhold(k, 2)

	m := startReading(t, k, consumer.Config{Plan: plan, Group: group})

	kafkatest.Receive(t, held)
	kafkatest.Must(t, m.wait())
	wantCommitted(t, k, 0, 2)
	if !plan.Done() || len(m.seen) != 2 {
		t.Errorf("read %d records, and ended at %v", len(m.seen), plan.Ranges)
	}
}

func TestACommitConnectionThatBrokeWhileIdleCostsNoRebalance(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a")...)
	seen := make(chan record.Record, 1)
	m := start(t, k, readPosts, func(_ context.Context, records <-chan record.Record) error {
		for rec := range records {
			seen <- rec
		}
		return nil
	})
	rec := kafkatest.Receive(t, seen)
	kafkatest.Eventually(t, func() (any, bool) { return nil, k.Committed(group, topic, 0) == 0 })

	restore := k.Outage()
	rec.Source.Ack()
	m.log.Await("committing offsets")
	restore()

	awaitCommit(t, k, 1)
	if m.joins() != 1 {
		t.Errorf("joined %d times", m.joins())
	}
}

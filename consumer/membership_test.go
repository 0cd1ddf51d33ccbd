package consumer_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

// hangUpOn cuts the connection of each request of one kind.
func hangUpOn(k *kafkatest.Kafka, key kmsg.Key) {
	k.Fake().ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake().KeepControl()
		return nil, errors.New("connection cut"), true
	})
}

func awaitCount(t *testing.T, count func() int, want int) {
	t.Helper()
	kafkatest.Eventually(t, func() (any, bool) { return count(), count() >= want })
}

func (m *member) joins() int { return strings.Count(m.log.Text(), "joined the group") }

func static(id string, topics ...string) consumer.Config {
	return consumer.Config{Topics: append(topics, topic), Group: group, InstanceID: id}
}

func TestARebalanceWaitsForTheDrainsCommit(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a")...)
	refusals := k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Err: kerr.CoordinatorLoadInProgress, Count: -1})
	m := startReading(t, k, readPosts)
	m.expect("a")

	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Heartbeat}, Err: kerr.RebalanceInProgress})
	m.log.Await("draining")
	awaitCount(t, refusals.Hits, refusals.Hits()+4)
	refusals.Remove()
	awaitCount(t, m.joins, 2)

	k.Produce(posts(0, "b")...)
	m.expect("b")
}

func TestHeartbeatsGoOnDuringADrain(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	finish, release := context.WithCancel(t.Context())
	m := start(t, k, readPosts, func(context.Context, <-chan record.Record) error {
		<-finish.Done()
		return nil
	})
	defer release()
	awaitCount(t, m.joins, 1)

	rebalancing := k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Heartbeat}, Err: kerr.RebalanceInProgress, Count: 3})

	awaitCount(t, rebalancing.Hits, 3)
}

func TestAMemberThatMayHaveLostItsPartitionsStopsWithoutADrain(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		cfg    consumer.Config
		strike func(*kafkatest.Kafka)
	}{
		"no heartbeat is answered": {readPosts.WithLease(4 * time.Second), func(k *kafkatest.Kafka) { hangUpOn(k, kmsg.Heartbeat) }},
		"the group has expelled it": {readPosts, func(k *kafkatest.Kafka) {
			k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Heartbeat}, Err: kerr.UnknownMemberID})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := kafkatest.Start(t, 1, topic)
			m := start(t, k, test.cfg, func(ctx context.Context, _ <-chan record.Record) error {
				select {
				case <-ctx.Done():
				case <-t.Context().Done():
				}
				return context.Cause(ctx)
			})
			awaitCount(t, m.joins, 1)

			test.strike(k)

			m.log.Await("unfinished work was dropped")
			awaitCount(t, m.joins, 2)
			if strings.Contains(m.log.Text(), "drain") {
				t.Error("the handler was left to publish")
			}
		})
	}
}

func TestAStaticMemberRestartsWithoutARebalanceUnlessItsTopicsChange(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 2, topic, "comments")
	steady := startReading(t, k, static("a"))
	awaitCount(t, steady.joins, 1)
	restarting := startReading(t, k, static("b"))
	restarting.log.Await(`"posts":[1]`)
	steady.log.Await(`"posts":[0]`)
	generation := k.Fake().GroupInfo(group).Epoch

	restarting.stop()
	k.Produce(posts(1, "meanwhile")...)
	restarting = startReading(t, k, static("b"))

	restarting.expect("meanwhile")
	if now := k.Fake().GroupInfo(group).Epoch; now != generation {
		t.Errorf("the generation went from %d to %d", generation, now)
	}

	restarting.stop()
	startReading(t, k, static("b", "comments")).log.Await(`"comments":[0,1]`)
}

func TestAStaticMemberWhoseIDIsTakenStopsAndSaysWhy(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	first := startReading(t, k, static("twin"))
	awaitCount(t, first.joins, 1)

	second := startReading(t, k, static("twin"))

	kafkatest.WantError(t, first.wait(), `group instance "twin"`, "group_instance_id of its own")
	k.Produce(posts(0, "a")...)
	second.expect("a")
}

// The first release joined through kafka-go's ConsumerGroup.
func TestAGroupIsSharedWithKafkaGoMembersWhoeverLeads(t *testing.T) {
	t.Parallel()
	for name, weLead := range map[string]bool{"this member leads": true, "the other leads": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := kafkatest.Start(t, 2, topic)
			var m *member
			if weLead {
				m = startReading(t, k, readPosts)
				awaitCount(t, m.joins, 1)
			}
			other, err := kafka.NewConsumerGroup(kafka.ConsumerGroupConfig{
				ID: group, Topics: []string{topic}, Brokers: []string{k.Addr()}, HeartbeatInterval: 100 * time.Millisecond, JoinGroupBackoff: time.Millisecond,
			})
			kafkatest.Must(t, err)
			defer func() { _ = other.Close() }()

			var theirs []kafka.PartitionAssignment
			for len(theirs) != 1 {
				generation, err := other.Next(kafkatest.Context(t))
				kafkatest.Must(t, err)
				theirs = generation.Assignments[topic]
				if m == nil {
					m = startReading(t, k, readPosts)
				}
			}

			m.log.Await([]string{`"posts":[1]`, `"posts":[0]`}[theirs[0].ID])
		})
	}
}

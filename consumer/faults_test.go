package consumer_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/kafkatest"
)

func TestWrongSettingsAreNamed(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	for want, cfg := range map[string]consumer.Config{
		"no input topic":     {Group: group},
		"topics and a plan":  {Topics: []string{topic}, Plan: new(consumer.Plan)},
		"no consumer group":  {Topics: []string{topic}},
		"drain timeout 1m0s": {Topics: []string{topic}, Group: group, DrainTimeout: time.Minute},
	} {
		kafkatest.WantError(t, startReading(t, k, cfg).wait(), want)
	}
}

func TestAMissingTopicIsAnErrorBeforeJoining(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)

	err := startReading(t, k, consumer.Config{Topics: []string{topic, "psots"}, Group: group}).wait()

	kafkatest.WantError(t, err, `"psots" does not exist`)
	if k.Fake().GroupInfo(group) != nil {
		t.Error("the group was joined")
	}
}

func TestATopicDeletedWhileReadingEndsTheRunWithoutARejoin(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a")...)
	m := startReading(t, k, readPosts)
	m.expect("a")
	joins := k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.JoinGroup}, Observe: true, Count: -1})

	kafkatest.Must(t, k.Fake().DeleteTopic(topic))

	if _, ok := errors.AsType[*cluster.MissingTopicsError](m.wait()); !ok {
		t.Errorf("got %v", m.err)
	}
	if joins.Hits() > 0 {
		t.Error("joined again, which asks a broker to create the topic")
	}
}

func TestARefusedPermissionEndsTheRunWithItsCause(t *testing.T) {
	t.Parallel()
	for key, refusal := range map[kmsg.Key]*kerr.Error{
		kmsg.JoinGroup:    kerr.GroupAuthorizationFailed,
		kmsg.Fetch:        kerr.TopicAuthorizationFailed,
		kmsg.OffsetCommit: kerr.GroupAuthorizationFailed,
	} {
		t.Run(key.Name(), func(t *testing.T) {
			t.Parallel()
			k := kafkatest.Start(t, 1, topic)
			k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{key}, Err: refusal, Count: -1})

			kafkatest.WantError(t, startReading(t, k, readPosts).wait(), "Authorization Failed")
		})
	}
}

func TestABrokerThatStartsLateIsWaitedFor(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a")...)
	restore := k.Outage()
	m := startReading(t, k, readPosts)

	m.log.Await("cannot reach Kafka at " + k.Addr())
	restore()

	m.expect("a")
}

func TestReadingGoesOnAfterAnOutage(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "before")...)
	m := startReading(t, k, readPosts)
	m.expect("before")
	awaitCommit(t, k, 1)
	joins := k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.JoinGroup}, Observe: true, Count: -1})

	restore := k.Outage()
	m.log.Await("sending a heartbeat")
	restore()
	k.Produce(posts(0, "after")...)

	m.expect("after")
	awaitCommit(t, k, 2)
	if joins.Hits() > 0 {
		t.Error("broken connections made the member join again")
	}
}

func TestAMovedLeaderIsFollowed(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "before")...)
	m := startReading(t, k, readPosts)
	m.expect("before")

	node, _, err := k.Fake().AddNode(-1, 0)
	kafkatest.Must(t, err)
	kafkatest.Must(t, k.Fake().MoveTopicPartition(topic, 0, node))
	k.Produce(posts(0, "after")...)

	// The new node may take over the group too, which can repeat "before".
	for last := ""; last != "after"; {
		last = string(m.take(1)[0].Value)
	}
}

func TestAFailedFinalCommitIsTriedAgain(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a")...)
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Err: kerr.CoordinatorLoadInProgress})
	m := startReading(t, k, readPosts)
	m.expect("a")

	m.stop()

	wantCommitted(t, k, 0, 1)
}

func TestACommitLooksForAMovedCoordinatorWithoutARejoin(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	m := startReading(t, k, readPosts)
	k.Produce(posts(0, "a")...)
	awaitCommit(t, k, 1)
	lookups := k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.FindCoordinator}, Observe: true, Count: -1})
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Err: kerr.NotCoordinator})

	k.Produce(posts(0, "b")...)

	awaitCommit(t, k, 2)
	if joins := strings.Count(m.log.Text(), "joined the group"); joins != 1 || lookups.Hits() != 1 {
		t.Errorf("joined %d times, and looked for the coordinator %d times", joins, lookups.Hits())
	}
}

func TestAStopIsCleanWhateverKafkaIsDoing(t *testing.T) {
	t.Parallel()
	t.Run("down from the start", func(t *testing.T) {
		k := kafkatest.Start(t, 1, topic)
		k.Outage()
		m := startReading(t, k, readPosts)
		m.log.Await("retrying")
		m.stop()
	})
	t.Run("gone while reading", func(t *testing.T) {
		k := kafkatest.Start(t, 1, topic)
		k.Produce(posts(0, "a")...)
		cfg := readPosts
		cfg.DrainTimeout = time.Second
		m := startReading(t, k, cfg)
		m.expect("a")
		k.Close()
		m.stop()
	})
	t.Run("holding the join", func(t *testing.T) {
		k := kafkatest.Start(t, 1, topic)
		stalled, _ := k.Stall(kmsg.JoinGroup)
		m := startReading(t, k, readPosts)
		kafkatest.Receive(t, stalled)
		m.stop()
	})
}

package cluster_test

import (
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/kafkatest"
)

// plain gives the topics no settings.
func plain(names ...string) map[string][]kafka.ConfigEntry {
	topics := map[string][]kafka.ConfigEntry{}
	for _, name := range names {
		topics[name] = nil
	}
	return topics
}

func wantPartitions(t *testing.T, c *cluster.Cluster, want map[string]int) {
	t.Helper()
	for topic, count := range want {
		if got, err := c.Partitions(kafkatest.Context(t), topic); got != count {
			t.Errorf("%s has %d partitions (%v), want %d", topic, got, err, count)
		}
	}
}

func TestMissingTopicsAreMadeAndUsableAtOnceWhileOthersStayAsTheyAre(t *testing.T) {
	t.Parallel()
	fake := startBroker(t, kfake.NumBrokers(3))
	c := connect(t, cluster.Security{}, fake.ListenAddrs()...)
	wantPartitions(t, c, map[string]int{"out.spans": 1})

	kafkatest.Must(t, c.CreateTopics(kafkatest.Context(t), 5, plain("out.spans", "out.dead", "out.techniques", "out.dead")))

	wantPartitions(t, c, map[string]int{"out.spans": 1, "out.dead": 5, "out.techniques": 5})
	if replicas := fake.TopicInfo("out.dead").NumReplicas; replicas != 3 {
		t.Errorf("got %d replicas, not the broker's default", replicas)
	}
}

func TestProcessesMayRaceToMakeTheSameTopics(t *testing.T) {
	t.Parallel()
	fake, ctx := startBroker(t), kafkatest.Context(t)
	var racers errgroup.Group
	for range 4 {
		c := connect(t, cluster.Security{}, fake.ListenAddrs()...)
		racers.Go(func() error {
			if err := c.CreateTopics(ctx, 2, plain("a", "b")); err != nil {
				return err
			}
			_, err := c.Partitions(ctx, "b")
			return err
		})
	}
	kafkatest.Must(t, racers.Wait())
}

func TestAnAccountThatMayNotCreateTopicsFailsOnlyIfOneIsMissing(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, "out.spans")
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Err: kerr.TopicAuthorizationFailed, Count: -1})

	kafkatest.Must(t, k.Cluster.CreateTopics(kafkatest.Context(t), 1, plain("out.spans")))
	kafkatest.WantError(t, k.Cluster.CreateTopics(kafkatest.Context(t), 1, plain("out.spans", "out.dead")), `"out.dead"`, "Authorization Failed")
}

func TestCreationIsRetriedWhileTheControllerMoves(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1)
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.CreateTopics}, Err: kerr.NotController, Count: 2})

	kafkatest.Must(t, k.Cluster.CreateTopics(kafkatest.Context(t), 2, plain("out.dead")))

	wantPartitions(t, k.Cluster, map[string]int{"out.dead": 2})
	kafkatest.WantError(t, k.Cluster.CreateTopics(kafkatest.Context(t), 0, plain("out.spans")), "0 partitions")
}

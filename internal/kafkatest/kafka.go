// Package kafkatest gives tests an embedded broker, and a client independent of
// the code under test with which to fill and inspect it.
package kafkatest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/demo/broker"
)

// Kafka is one test's broker. All of it is closed when the test ends.
type Kafka struct {
	*broker.Broker
	// Cluster is the connection pool for the code under test.
	Cluster *cluster.Cluster

	t      *testing.T
	client *kgo.Client
}

// Start starts a broker that holds the topics, each with that many partitions.
func Start(t *testing.T, partitions int, topics ...string) *Kafka {
	t.Helper()
	return StartWith(t, broker.Options{Topics: topics, Partitions: partitions})
}

// StartWith starts a broker with the options.
func StartWith(t *testing.T, options broker.Options) *Kafka {
	t.Helper()
	b, err := broker.Start(options)
	Must(t, err)
	t.Cleanup(b.Close)
	k := &Kafka{Broker: b, Cluster: cluster.New([]string{b.Addr()}), t: t}
	t.Cleanup(k.Cluster.Close)
	k.client = k.NewClient()
	return k
}

// NewClient returns a franz-go client that writes each record to the partition it names.
func (k *Kafka) NewClient(options ...kgo.Opt) *kgo.Client {
	k.t.Helper()
	defaults := []kgo.Opt{
		kgo.SeedBrokers(k.Addr()),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(10 * time.Millisecond),
		kgo.DisableClientMetrics(),
	}
	client, err := kgo.NewClient(append(defaults, options...)...)
	Must(k.t, err)
	k.t.Cleanup(client.Close)
	return client
}

// Admin returns an independent admin client.
func (k *Kafka) Admin() *kadm.Client { return kadm.NewClient(k.client) }

// Produce returns once the broker holds the records.
func (k *Kafka) Produce(records ...*kgo.Record) {
	k.t.Helper()
	Must(k.t, k.client.ProduceSync(Context(k.t), records...).FirstErr())
}

// Records returns all that a topic without transactions or deleted records
// holds now, by partition and then by offset.
func (k *Kafka) Records(topic string) []*kgo.Record {
	k.t.Helper()
	total := 0
	for _, partition := range k.Fake().PartitionInfos(topic) {
		total += int(partition.HighWatermark)
	}
	client := k.NewClient(kgo.ConsumeTopics(topic))
	defer client.Close()

	ctx := Context(k.t)
	var records []*kgo.Record
	for len(records) < total {
		fetches := client.PollFetches(ctx)
		Must(k.t, fetches.Err())
		records = append(records, fetches.Records()...)
	}
	slices.SortFunc(records, func(a, b *kgo.Record) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
	})
	return records
}

// Committed is a group's stored offset, or -1 if it has none.
func (k *Kafka) Committed(group, topic string, partition int) int64 {
	if info := k.Fake().GroupInfo(group); info != nil {
		if commit, ok := info.Commits[topic][int32(partition)]; ok {
			return commit.Offset
		}
	}
	return -1
}

// Outage makes the broker hang up on every request until restore is called.
// Unlike a restart it keeps the port, which another process might take.
func (k *Kafka) Outage() (restore func()) {
	var over atomic.Bool
	k.Fake().Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		if over.Load() {
			k.Fake().DropControl()
			return nil, nil, false
		}
		k.Fake().KeepControl()
		return nil, errors.New("outage"), true
	})
	return func() { over.Store(true) }
}

// Stall leaves requests of one kind unanswered until resume is called or the
// test ends. The channel is closed when the first one arrives.
func (k *Kafka) Stall(key kmsg.Key) (stalled <-chan struct{}, resume func()) {
	arrived, arrive := context.WithCancel(context.Background())
	resumed, resume := context.WithCancel(k.t.Context())
	k.Fake().ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		if resumed.Err() == nil {
			arrive()
			k.Fake().SleepControl(func() { <-resumed.Done() })
		}
		return nil, nil, false
	})
	return arrived.Done(), resume
}

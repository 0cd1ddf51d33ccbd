package consumer_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

const (
	topic = "posts"
	group = "readers"
)

var readPosts = consumer.Config{Topics: []string{topic}, Group: group}

func TestMain(m *testing.M) { kafkatest.Main(m) }

// member is a running consumer.
type member struct {
	t      *testing.T
	log    *kafkatest.Log
	cancel context.CancelFunc
	done   chan struct{}
	err    error
	// seen is filled by the handler of startReading.
	seen chan record.Record
}

func start(t *testing.T, k *kafkatest.Kafka, cfg consumer.Config, handle func(context.Context, <-chan record.Record) error) *member {
	return startByPartition(t, k, cfg, kafkatest.Merged(handle))
}

func startByPartition(t *testing.T, k *kafkatest.Kafka, cfg consumer.Config, handle consumer.Handler) *member {
	ctx, cancel := context.WithCancel(t.Context())
	m := &member{t: t, log: kafkatest.NewLog(t), cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(m.done)
		m.err = consumer.Run(ctx, k.Cluster, cfg, m.log.Logger, handle)
	}()
	t.Cleanup(func() { _ = m.wait() })
	return m
}

// startReading runs a member that acknowledges each record at once.
func startReading(t *testing.T, k *kafkatest.Kafka, cfg consumer.Config) *member {
	seen := make(chan record.Record, 1000)
	m := start(t, k, cfg, func(_ context.Context, records <-chan record.Record) error {
		for rec := range records {
			rec.Source.Ack()
			seen <- rec
		}
		return nil
	})
	m.seen = seen
	return m
}

func (m *member) wait() error {
	m.t.Helper()
	kafkatest.Receive(m.t, m.done)
	return m.err
}

func (m *member) stop() {
	m.t.Helper()
	m.cancel()
	kafkatest.Must(m.t, m.wait())
}

func (m *member) take(n int) []record.Record {
	m.t.Helper()
	records := make([]record.Record, n)
	for i := range records {
		records[i] = kafkatest.Receive(m.t, m.seen)
	}
	return records
}

// expect checks the values of the next records.
func (m *member) expect(want ...string) {
	m.t.Helper()
	var got []string
	for _, rec := range m.take(len(want)) {
		got = append(got, string(rec.Value))
	}
	if !slices.Equal(got, want) {
		m.t.Fatalf("read %q, want %q", got, want)
	}
}

func posts(partition int, values ...string) []*kgo.Record {
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, &kgo.Record{Topic: topic, Partition: int32(partition), Value: []byte(value)})
	}
	return records
}

func numbered(n int) []string {
	values := make([]string, n)
	for i := range values {
		values[i] = fmt.Sprint(i)
	}
	return values
}

func wantCommitted(t *testing.T, k *kafkatest.Kafka, partition int, want int64) {
	t.Helper()
	if got := k.Committed(group, topic, partition); got != want {
		t.Errorf("partition %d is committed at %d, want %d", partition, got, want)
	}
}

// awaitCommit waits until partition 0 is committed at offset or beyond.
func awaitCommit(t *testing.T, k *kafkatest.Kafka, offset int64) {
	t.Helper()
	_, err := k.Fake().WaitGroupInfo(kafkatest.Context(t), group, func(info *kfake.GroupInfo) bool {
		return info != nil && info.Commits[topic][0].Offset >= offset
	})
	kafkatest.Must(t, err)
}

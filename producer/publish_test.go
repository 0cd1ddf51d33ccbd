package producer_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

const (
	techniques = "out.techniques"
	spans      = "out.spans"
	dead       = "out.dead"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

// publisher is a running call of Publish.
type publisher struct {
	log    *kafkatest.Log
	acked  chan int64
	done   chan error
	cancel context.CancelFunc
}

func start(t *testing.T, k *kafkatest.Kafka, results <-chan record.Result) *publisher {
	ctx, cancel := context.WithCancel(t.Context())
	p := &publisher{log: kafkatest.NewLog(t), acked: make(chan int64, 10000), done: make(chan error, 1), cancel: cancel}
	out := producer.New(k.Cluster, producer.Topics{Prefix: "out"}, p.log.Logger)
	out.OnAck = func(s record.Source) { p.acked <- s.Offset }
	go func() { p.done <- out.Publish(ctx, results) }()
	return p
}

// ready returns a closed channel that holds the results.
func ready(results ...record.Result) chan record.Result {
	queue := make(chan record.Result, len(results))
	for _, result := range results {
		queue <- result
	}
	close(queue)
	return queue
}

// publish checks that the results are all acknowledged, and returns the log.
func publish(t *testing.T, k *kafkatest.Kafka, results ...record.Result) string {
	t.Helper()
	p := start(t, k, ready(results...))
	kafkatest.Must(t, kafkatest.Receive(t, p.done))
	equal(t, len(results), len(p.acked))
	return p.log.Text()
}

func input(offset int) record.Record {
	return record.Record{
		Source: record.Source{Topic: "posts", Partition: 3, Offset: int64(offset), Timestamp: time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)},
		Key:    []byte("secret author"),
		Value:  fmt.Appendf(nil, "secret text %d", offset),
	}
}

func scored(offset int, id, value string) record.Result {
	return record.Result{
		Record: input(offset), ID: id, Outcome: record.Scored,
		Messages: []record.Message{{Task: "techniques", Value: []byte(value)}},
	}
}

func failed(offset int) record.Result {
	return record.Result{Record: input(offset), Outcome: record.Failed, Reason: "secret reason"}
}

func values(records []*kgo.Record) []string {
	var all []string
	for _, rec := range records {
		all = append(all, string(rec.Value))
	}
	return all
}

func headers(rec *kgo.Record) []string {
	var all []string
	for _, h := range rec.Headers {
		all = append(all, h.Key+"="+string(h.Value))
	}
	return all
}

func header(rec *kgo.Record, key string) (value string) {
	for _, h := range rec.Headers {
		if h.Key == key {
			value = string(h.Value)
		}
	}
	return value
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

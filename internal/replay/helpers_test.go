package replay_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/pipeline/record"
)

const (
	topic    = "posts"
	jobGroup = "live.replay.job"
)

// noon is when the first record of each partition was written; one follows every hour.
var (
	noon = time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)
	now  = noon.Add(48 * time.Hour)
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

// filled starts a broker whose partitions hold so many records each.
func filled(t *testing.T, counts ...int) *kafkatest.Kafka {
	k := kafkatest.Start(t, len(counts), topic)
	for partition, count := range counts {
		k.Produce(posts(partition, count)...)
	}
	return k
}

func posts(partition, count int) []*kgo.Record {
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Partition: int32(partition), Value: []byte("secret text"), Timestamp: noon.Add(time.Duration(i) * time.Hour)}
	}
	return records
}

func request(t *testing.T, from, to, job string) replay.Request {
	t.Helper()
	parse := func(text string) (bound replay.Bound) {
		if text != "" {
			var err error
			bound, err = replay.ParseBound(text, now)
			kafkatest.Must(t, err)
		}
		return bound
	}
	return replay.Request{Topics: []string{topic}, From: parse(from), To: parse(to), Job: job, Tasks: []string{"spans"}}
}

// process is one replay or redrive.
type process struct {
	t       *testing.T
	log     *kafkatest.Log
	out     strings.Builder
	options replay.Options
	stop    context.CancelFunc
	done    chan struct{}
	summary replay.Summary
	err     error

	// before, if set, may hold a record up, or return false to leave it unacknowledged.
	before func(record.Record) bool
	mu     sync.Mutex
	seen   []string
}

func newProcess(t *testing.T) *process {
	p := &process{t: t, log: kafkatest.NewLog(t), done: make(chan struct{})}
	p.options = replay.Options{LiveGroup: "live", OutputPrefix: "out", Display: replay.NewDisplay(&p.out, nil, p.log.Logger)}
	return p
}

func (p *process) launch(work func(context.Context) (replay.Summary, error)) *process {
	var ctx context.Context
	ctx, p.stop = context.WithCancel(p.t.Context())
	go func() {
		defer close(p.done)
		p.summary, p.err = work(ctx)
	}()
	p.t.Cleanup(func() { _ = p.wait() })
	return p
}

func (p *process) replay(k *kafkatest.Kafka, r replay.Request) *process {
	return p.launch(func(ctx context.Context) (replay.Summary, error) {
		return replay.Run(ctx, k.Cluster, r, p.options, kafkatest.Merged(p.handle))
	})
}

func (p *process) redrive(k *kafkatest.Kafka, handle consumer.Handler) *process {
	return p.launch(func(ctx context.Context) (replay.Summary, error) {
		return replay.Redrive(ctx, k.Cluster, p.options, handle)
	})
}

func (p *process) handle(_ context.Context, records <-chan record.Record) error {
	for rec := range records {
		if p.before != nil && !p.before(rec) {
			continue
		}
		p.mu.Lock()
		p.seen = append(p.seen, fmt.Sprintf("%d:%d", rec.Source.Partition, rec.Source.Offset))
		p.mu.Unlock()
		rec.Source.Ack()
	}
	return nil
}

func (p *process) wait() error {
	p.t.Helper()
	kafkatest.Receive(p.t, p.done)
	return p.err
}

// finish checks that the end is reached, and gives what was read as sorted "partition:offset".
func (p *process) finish() []string {
	p.t.Helper()
	kafkatest.Must(p.t, p.wait())
	kafkatest.Must(p.t, p.summary.Err())
	if strings.Contains(p.log.Text(), "secret") {
		p.t.Error("the log holds a record's text")
	}
	return slices.Sorted(slices.Values(p.seen))
}

// gate holds up the process's first record until open is called or the test ends.
func (p *process) gate() (reached <-chan struct{}, open func()) {
	arrived, arrive := context.WithCancel(context.Background())
	opened, open := context.WithCancel(p.t.Context())
	p.before = func(record.Record) bool {
		arrive()
		<-opened.Done()
		return true
	}
	return arrived.Done(), open
}

// stopAt finishes the offsets below one, and then stops the process.
func (p *process) stopAt(offset int64) *process {
	p.before = func(rec record.Record) bool {
		if rec.Source.Offset >= offset {
			p.stop()
		}
		return rec.Source.Offset < offset
	}
	return p
}

// awaitFinished waits until the job's offsets add up to n.
func awaitFinished(t *testing.T, k *kafkatest.Kafka, n int64) {
	t.Helper()
	_, err := k.Fake().WaitGroupInfo(kafkatest.Context(t), jobGroup, func(info *kfake.GroupInfo) bool {
		if info == nil {
			return false
		}
		var sum int64
		for _, commit := range info.Commits[topic] {
			sum += commit.Offset
		}
		return sum >= n
	})
	kafkatest.Must(t, err)
}

func expect(t *testing.T, want string, got []string) {
	t.Helper()
	equal(t, want, strings.Join(got, " "))
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

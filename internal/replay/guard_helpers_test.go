package replay_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/internal/service"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

const own = "out.replay"

// site is a broker with an input of two partitions, on which the toy bundle scores.
type site struct {
	*kafkatest.Kafka
	t        *testing.T
	pipeline *pipeline.Pipeline
	// prefix is where the site's processes write.
	prefix string
	window int
	clock  time.Time
	scored atomic.Int64
	// beforeWrite, if set, is called with the first result, between its check and its write.
	beforeWrite func()
}

func newSite(t *testing.T) *site {
	t.Parallel()
	topics := []string{topic}
	for _, prefix := range []string{"out", own} {
		topics = append(topics, service.OutputTopics(prefix, []string{"techniques", "spans"})...)
	}
	s := &site{Kafka: kafkatest.Start(t, 2, topics...), t: t, prefix: "out", clock: noon}
	s.configure(pipeline.Input{})
	return s
}

// configure changes the settings for all that starts from now on.
func (s *site) configure(input pipeline.Input) {
	p, err := pipeline.Open(pipeline.Options{
		Models: []string{modeltest.Toy()}, Runtime: pipeline.Runtime{Library: modeltest.Runtime(), Workers: 1}, Input: input,
	})
	kafkatest.Must(s.t, err)
	s.t.Cleanup(func() { _ = p.Close() })
	s.pipeline = p
}

// send adds a record to the input, a second after the last.
func (s *site) send(partition int, key string, value []byte) record.Record {
	s.clock = s.clock.Add(time.Second)
	r := &kgo.Record{Topic: topic, Partition: int32(partition), Key: []byte(key), Value: value, Timestamp: s.clock}
	s.Produce(r)
	return record.Record{Key: r.Key, Value: value, Source: record.Source{Topic: topic, Partition: partition, Offset: r.Offset, Timestamp: s.clock}}
}

func (s *site) post(partition int, id string) record.Record {
	return s.send(partition, id, fmt.Appendf(nil, `{"id": %q, "text": "Only a vile crook would keep this secret."}`, id))
}

func (s *site) essay(partition int, id string) record.Record {
	return s.send(partition, id, fmt.Appendf(nil, `{"id": %q, "text": %q}`, id, strings.Repeat("This is a long secret. ", 10)))
}

func (s *site) delete(partition int, id string) record.Record { return s.send(partition, id, nil) }

func (s *site) producer() *producer.Producer {
	return producer.New(s.Cluster, producer.Topics{Prefix: s.prefix}, zap.NewNop())
}

// serve does what the live service does with the records.
func (s *site) serve(records ...record.Record) {
	queue := make(chan record.Record, len(records))
	for _, r := range records {
		queue <- r
	}
	close(queue)
	if err := service.Handler(s.pipeline, s.producer())(s.t.Context(), []<-chan record.Record{queue}); err != nil {
		s.t.Error(err)
	}
}

// fail makes dead letters of the records.
func (s *site) fail(records ...record.Record) { writeDeadLetters(s.t, s.Kafka, records...) }

// expire removes all that the topics hold, as retention does, or compaction for an old tombstone.
func (s *site) expire(topics ...string) {
	for _, name := range topics {
		for _, p := range s.Fake().PartitionInfos(name) {
			kafkatest.Must(s.t, s.Fake().DeleteRecords(name, p.Partition, p.HighWatermark))
		}
	}
}

func (s *site) outputs() []string {
	return []string{s.prefix + ".techniques", s.prefix + ".spans", s.prefix + ".skipped"}
}

func (s *site) process() (*process, consumer.Handler) {
	p, hook := newProcess(s.t), s.beforeWrite
	s.beforeWrite = nil
	p.options.OutputPrefix = s.prefix
	p.options.Guard = &replay.Guard{Pipeline: s.pipeline, Repairs: s.producer(), Inputs: []string{topic}, Window: s.window}
	var first sync.Once
	return p, service.Handler(s.pipeline, s.producer(), func(record.Result) {
		s.scored.Add(1)
		if hook != nil {
			first.Do(hook)
		}
	})
}

func (s *site) startReplay(from, to, job string) *process {
	p, handle := s.process()
	r := request(s.t, from, to, job)
	return p.launch(func(ctx context.Context) (replay.Summary, error) {
		return replay.Run(ctx, s.Cluster, r, p.options, handle)
	})
}

func (s *site) replay(from, to string) replay.Summary {
	s.t.Helper()
	p := s.startReplay(from, to, "")
	p.finish()
	return p.summary
}

func (s *site) redrive() replay.Summary {
	s.t.Helper()
	p, handle := s.process()
	p.redrive(s.Kafka, handle).finish()
	return p.summary
}

// pause holds the next process between its first check and its first write, until resume is called.
func (s *site) pause() (reached <-chan struct{}, resume func()) {
	arrived, arrive := context.WithCancel(context.Background())
	resumed, resume := context.WithCancel(s.t.Context())
	s.beforeWrite = func() {
		arrive()
		<-resumed.Done()
	}
	return arrived.Done(), resume
}

// log describes each id's messages on a topic, as "a: 0:0 -0:1" for a result and then a tombstone.
func (s *site) log(name string) map[string][]string {
	remaining := 0
	for _, p := range s.Fake().PartitionInfos(name) {
		remaining += int(p.HighWatermark - p.LogStartOffset)
	}
	client := s.NewClient(kgo.ConsumeTopics(name))
	defer client.Close()
	byID := map[string][]string{}
	for ctx := kafkatest.Context(s.t); remaining > 0; {
		fetches := client.PollFetches(ctx)
		kafkatest.Must(s.t, fetches.Err())
		for _, r := range fetches.Records() {
			headers, sign := map[string][]byte{}, ""
			for _, h := range r.Headers {
				headers[h.Key] = h.Value
			}
			if r.Value == nil {
				sign = "-"
			}
			byID[string(r.Key)] = append(byID[string(r.Key)],
				fmt.Sprintf("%s%s:%s", sign, headers[producer.HeaderSourcePartition], headers[producer.HeaderSourceOffset]))
			remaining--
		}
	}
	return byID
}

// wantLog checks both tasks' topics.
func (s *site) wantLog(want ...string) {
	s.t.Helper()
	for _, name := range s.outputs()[:2] {
		var got []string
		for id, messages := range s.log(name) {
			got = append(got, id+": "+strings.Join(messages, " "))
		}
		slices.Sort(got)
		equal(s.t, want, got)
	}
}

func wantCounts(t *testing.T, summary replay.Summary, superseded, repaired int64) {
	t.Helper()
	equal(t, [2]int64{superseded, repaired}, [2]int64{summary.Superseded, summary.Repaired})
}

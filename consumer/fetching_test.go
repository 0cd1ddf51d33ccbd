package consumer_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

// onFetch shows see every fetch. A response that it returns replaces the broker's.
func onFetch(k *kafkatest.Kafka, see func(*kmsg.FetchRequest) kmsg.Response) {
	k.Fake().ControlKey(kmsg.Fetch.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake().KeepControl()
		response := see(r.(*kmsg.FetchRequest))
		return response, nil, response != nil
	})
}

// produceBatch writes one zstd batch of records that have size bytes each.
func produceBatch(t *testing.T, k *kafkatest.Kafka, records, size, partition int) {
	client := k.NewClient(kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ManualFlushing(),
		kgo.ProducerBatchMaxBytes(64<<20), kgo.BrokerMaxWriteBytes(128<<20))
	defer client.Close()
	value := bytes.Repeat([]byte("x"), size)
	for range records {
		client.Produce(t.Context(), &kgo.Record{Topic: topic, Partition: int32(partition), Value: value}, nil)
	}
	kafkatest.Must(t, client.Flush(kafkatest.Context(t)))
}

func TestPartitionsThatAreNotReadHoldUpNoOtherAndLoseNothing(t *testing.T) {
	t.Parallel()
	// Together the blocked partitions want more than the budget.
	const partitions, records = 20, 3
	for name, size := range map[string]int{"large records": 3 << 20, "small records": 50 << 10} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			count := records * (3 << 20) / size
			k := kafkatest.Start(t, partitions, topic)
			for p := range partitions {
				produceBatch(t, k, count, size, p)
			}
			channels := make(chan []<-chan record.Record, 1)
			over, end := context.WithCancel(t.Context())
			defer end()
			cfg := consumer.Config{Plan: new(consumer.Plan)}
			for p := range partitions {
				cfg.Plan.Ranges = append(cfg.Plan.Ranges, consumer.Range{Partition: partition(p), End: int64(count) + 1})
				k.Produce(posts(p, "last")...)
			}
			m := startByPartition(t, k, cfg, func(_ context.Context, all []<-chan record.Record) error {
				channels <- all
				<-over.Done()
				return nil
			})
			all := kafkatest.Receive(t, channels)
			take := func(p, offset int) record.Source {
				rec := kafkatest.Receive(t, all[p])
				if rec.Source.Partition != p || rec.Source.Offset != int64(offset) || offset < count && len(rec.Value) != size {
					t.Fatalf("at %d/%d came %s, of %d bytes: %s", p, offset, rec.Source.Place(), len(rec.Value), rec.Fault)
				}
				return rec.Source
			}

			// Each partition is left busy with its first record, and later read to its end while the others stand still.
			var busy []record.Source
			for p := range partitions {
				busy = append(busy, take(p, 0))
			}
			for p := range partitions {
				busy[p].Ack()
				for offset := 1; offset <= count; offset++ {
					take(p, offset).Ack()
				}
			}
			kafkatest.Receive(t, all[0]) // closed once every offset is finished
			end()
			kafkatest.Must(t, m.wait())
		})
	}
}

func TestABacklogNeverWaitsOutTheLongPollOfAQuietPartition(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 8, topic)
	client := k.NewClient(uncompressed)
	for range 10 {
		kafkatest.Must(t, client.ProduceSync(kafkatest.Context(t), posts(0, strings.Repeat("x", 100<<10))...).FirstErr())
	}
	// A poll that asks nothing of the backlog is never answered.
	onFetch(k, func(r *kmsg.FetchRequest) kmsg.Response {
		if !slices.ContainsFunc(r.Topics[0].Partitions, func(p kmsg.FetchRequestTopicPartition) bool { return p.Partition == 0 }) && r.MaxWaitMillis >= 100 {
			k.Fake().SleepControl(func() { <-t.Context().Done() })
		}
		return nil
	})
	m := startReading(t, k, readPosts)

	m.take(10)
	k.Produce(posts(0, "live")...)
	m.expect("live")

	if strings.Contains(m.log.Text(), "retrying") {
		t.Error("the partition went on only after a poll timed out")
	}
}

func TestACompactedTailTakesOneFetch(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	var answered atomic.Int32
	serveLog(k, 1, func(raw []byte) { answered.Add(int32(min(1, len(raw)))) },
		rawBatch{first: 0, last: 5000, values: []string{"a"}}, rawBatch{first: 5001, last: 5001, values: []string{"b"}})

	startReading(t, k, readPosts).expect("a", "b")

	if n := answered.Load(); n != 2 {
		t.Errorf("two batches took %d fetches", n)
	}
}

func TestABatchThatStaysDamagedIsOneUnreadRecord(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	serveLog(k, 2, func(raw []byte) {
		if at := bytes.Index(raw, []byte("rotten")); at >= 0 {
			raw[at]++
		}
	}, rawBatch{values: []string{"a"}}, rawBatch{first: 1, last: 2, values: []string{"rotten", "c"}}, rawBatch{first: 3, last: 3, values: []string{"d"}})
	m := startReading(t, k, readPosts)

	m.expect("a")
	if rec := m.take(1)[0]; rec.Unread == nil || rec.Source.Place() != "posts/0/1" || rec.LastOffset() != 2 {
		t.Errorf("got %+v", rec)
	}
	m.expect("d")
	awaitCommit(t, k, 4)
}

func TestNoFetchIsSentWhileTheBrokerThrottles(t *testing.T) {
	t.Parallel()
	const throttle = 700 * time.Millisecond
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a")...)
	arrivals := make(chan time.Time, 2)
	var first sync.Once
	onFetch(k, func(r *kmsg.FetchRequest) (response kmsg.Response) {
		select {
		case arrivals <- time.Now():
		default:
		}
		first.Do(func() {
			response = &kmsg.FetchResponse{Version: r.Version, ThrottleMillis: int32(throttle.Milliseconds())}
		})
		return response
	})
	m := startReading(t, k, readPosts)

	m.expect("a")

	if throttled, next := <-arrivals, <-arrivals; next.Sub(throttled) < throttle || strings.Contains(m.log.Text(), "retrying") {
		t.Errorf("the next fetch came after %s", next.Sub(throttled))
	}
}

func TestTheReplicaThatTheLeaderPrefersIsReadUntilItFails(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	leader := k.Fake().LeaderFor(topic, 0)
	follower, _, err := k.Fake().AddNode(-1, 0)
	kafkatest.Must(t, err)
	kafkatest.Must(t, k.Fake().MoveTopicPartition(topic, 0, leader))
	k.Fake().SetFollowers(topic, 0, []int32{follower})
	k.Produce(posts(0, "near")...)
	var broken atomic.Bool
	onFetch(k, func(r *kmsg.FetchRequest) kmsg.Response {
		answer := kmsg.NewFetchResponseTopicPartition()
		switch atLeader := k.Fake().CurrentNode() == leader; {
		case atLeader && r.Rack == "zone-b":
			answer.PreferredReadReplica = follower
		case atLeader && !broken.Load():
			t.Errorf("the leader was asked for records, from rack %q", r.Rack)
			return nil
		case !atLeader && broken.Load():
			answer.ErrorCode = kerr.OffsetOutOfRange.Code
		default:
			return nil
		}
		return &kmsg.FetchResponse{Version: r.Version, Topics: []kmsg.FetchResponseTopic{{Topic: topic, Partitions: []kmsg.FetchResponseTopicPartition{answer}}}}
	})
	cfg := readPosts
	cfg.Rack = "zone-b"
	m := startReading(t, k, cfg)
	m.expect("near")

	broken.Store(true)
	for _, value := range []string{"far", "farther"} {
		k.Produce(posts(0, value)...)
		m.expect(value)
	}
}

func TestAPartitionThatFailsHoldsUpNoOtherOnItsBroker(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 2, topic)
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: topic, Partitions: []int32{0}, Err: kerr.KafkaStorageError, Count: -1})
	m := startReading(t, k, readPosts)
	m.log.Await("fetching posts/0")

	for i := range 3 {
		k.Produce(posts(1, fmt.Sprint(i))...)
		m.expect(fmt.Sprint(i))
	}
}

func TestPeekKeepsFewerRecordsWhenTheyAreLarge(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	produceBatch(t, k, 40, 1<<20, 0)

	latest, err := consumer.Peek(kafkatest.Context(t), k.Cluster, topic, 100)

	if err != nil || len(latest) != 16 || latest[15].Source.Offset != 39 {
		t.Errorf("got %d records, with error %v", len(latest), err)
	}
}

func TestLagIsNotDecadesForATimestampInSeconds(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	started := time.Now()
	k.Produce(&kgo.Record{Topic: topic, Timestamp: time.UnixMilli(started.Unix())})
	cfg, status := watched()
	taken := make(chan record.Record, 1)
	start(t, k, cfg, func(_ context.Context, records <-chan record.Record) error {
		for rec := range records {
			taken <- rec
		}
		return nil
	})

	rec := kafkatest.Receive(t, taken)

	if oldest := status.Partitions()[0].Oldest; oldest.Before(started) || rec.Source.Timestamp.Year() != 1970 {
		t.Errorf("the record is from %s, and the lag counts from %s", rec.Source.Timestamp, oldest)
	}
}

package consumer_test

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

var uncompressed = kgo.ProducerBatchCompression(kgo.NoCompression())

func TestRecordsArriveAsWrittenWithNullAndEmptyKeptApart(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	at := time.Date(2026, 1, 5, 9, 30, 0, 250e6, time.UTC)
	headers := []record.Header{{Key: "trace", Value: []byte("t")}, {Key: "null"}, {Key: "empty", Value: []byte{}}}
	want := []record.Record{
		{Key: []byte("k"), Value: []byte("v"), Headers: headers},
		{Key: []byte("tombstone")},
		{Key: []byte{}, Value: []byte{}},
		{},
	}
	var written []*kgo.Record
	for i, rec := range want {
		want[i].Source = record.Source{Topic: topic, Offset: int64(i), Timestamp: at}
		written = append(written, &kgo.Record{Topic: topic, Key: rec.Key, Value: rec.Value, Timestamp: at})
		for _, h := range rec.Headers {
			written[i].Headers = append(written[i].Headers, kgo.RecordHeader(h))
		}
	}
	k.Produce(written...)

	got := startReading(t, k, readPosts).take(len(want))

	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(record.Source{}, "Ack")); diff != "" {
		t.Error(diff)
	}
	if zone := got[0].Source.Timestamp.Location(); zone != time.UTC {
		t.Errorf("the timestamp is in %v", zone)
	}
}

func TestEveryCodecAndABatchLargerThanAFetchAreRead(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	var want []string
	for i, codec := range []kgo.CompressionCodec{
		kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression(),
	} {
		values := []string{strings.Repeat(string(rune('a'+i)), 300<<10), "short"}
		client := k.NewClient(kgo.ProducerBatchCompression(codec))
		kafkatest.Must(t, client.ProduceSync(kafkatest.Context(t), posts(0, values...)...).FirstErr())
		want = append(want, values...)
	}

	// Compared only at the end, when a pooled buffer would have been reused.
	for i, rec := range startReading(t, k, readPosts).take(len(want)) {
		if string(rec.Value) != want[i] {
			t.Errorf("record %d differs", i)
		}
	}
}

func TestOnlyCommittedTransactionsAreRead(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	ctx := kafkatest.Context(t)
	a, b := k.NewClient(kgo.TransactionalID("a"), uncompressed), k.NewClient(kgo.TransactionalID("b"))
	begin := func(c *kgo.Client) { kafkatest.Must(t, c.BeginTransaction()) }
	write := func(c *kgo.Client, value string) {
		kafkatest.Must(t, c.ProduceSync(ctx, posts(0, value)...).FirstErr())
	}
	end := func(c *kgo.Client, how kgo.TransactionEndTry) { kafkatest.Must(t, c.EndTransaction(ctx, how)) }

	begin(a)
	begin(b)
	write(a, "aborted")
	write(b, "interleaved")
	write(a, strings.Repeat("aborted, and so long that the transaction spans fetches", 6000))
	k.Produce(posts(0, "plain")...)
	write(a, "aborted too")
	end(a, kgo.TryAbort)
	end(b, kgo.TryCommit)
	begin(a)
	write(a, "after the abort")
	end(a, kgo.TryCommit)
	begin(b)
	write(b, "open, then aborted")

	m := startReading(t, k, readPosts)
	m.expect("interleaved", "plain", "after the abort")
	end(b, kgo.TryAbort)

	// The group's lag must reach zero although the log ends in a marker.
	awaitCommit(t, k, k.Fake().PartitionInfo(topic, 0).HighWatermark)
	m.stop()
	if len(m.seen) > 0 {
		t.Errorf("also read offset %d", (<-m.seen).Source.Offset)
	}
}

func TestACompactedTopicIsReadAcrossItsGaps(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1)
	kafkatest.Must(t, k.Fake().CreateTopic(topic, 1, map[string]string{"cleanup.policy": "compact"}))
	for _, batch := range [][]string{{"a1", "b1", "c1"}, {"b2"}, {"b3", "c2"}, {"d1"}} {
		records := posts(0, batch...)
		for _, rec := range records {
			rec.Key = rec.Value[:1]
		}
		k.Produce(records...)
	}
	k.Fake().Compact()

	startReading(t, k, readPosts).expect("a1", "b3", "c2", "d1")
}

// rawBatch is a record batch as a log cleaner may leave it: it spans first to
// last, and holds a record for each value from first on.
type rawBatch struct {
	first, last int64
	timestamp   int64
	// appended, if set, is the broker's time on a LogAppendTime topic.
	appended int64
	values   []string
}

func (b rawBatch) encode() []byte {
	batch := kmsg.RecordBatch{
		FirstOffset: b.first, Magic: 2, LastOffsetDelta: int32(b.last - b.first), FirstTimestamp: b.timestamp,
		ProducerID: -1, NumRecords: int32(len(b.values)),
	}
	if b.appended != 0 {
		batch.Attributes, batch.MaxTimestamp = 1<<3, b.appended
	}
	for i, value := range b.values {
		rec := kmsg.Record{OffsetDelta: int32(i), Value: []byte(value)}
		rec.Length = int32(len(rec.AppendTo(nil)) - 1)
		batch.Records = rec.AppendTo(batch.Records)
	}
	const lengthAt, crcAt = 8, 17
	raw := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(raw[lengthAt:], uint32(len(raw)-lengthAt-4))
	binary.BigEndian.PutUint32(raw[crcAt:], crc32.Checksum(raw[crcAt+4:], crc32.MakeTable(crc32.Castagnoli)))
	return raw
}

// serveLog answers fetches from batches, which the embedded broker could not hold.
// Each answer has up to perFetch whole ones and, like Kafka's, a cut piece of the next.
func serveLog(k *kafkatest.Kafka, perFetch int, tamper func([]byte), batches ...rawBatch) {
	k.Fake().ControlKey(kmsg.Fetch.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake().KeepControl()
		position := r.(*kmsg.FetchRequest).Topics[0].Partitions[0].FetchOffset
		end := batches[len(batches)-1].last + 1
		answer := kmsg.FetchResponseTopicPartition{PreferredReadReplica: -1, HighWatermark: end, LastStableOffset: end}
		for i, batch := range slices.DeleteFunc(slices.Clone(batches), func(b rawBatch) bool { return b.last < position }) {
			if i == perFetch {
				answer.RecordBatches = append(answer.RecordBatches, batch.encode()[:30]...)
				break
			}
			answer.RecordBatches = append(answer.RecordBatches, batch.encode()...)
		}
		if tamper != nil {
			tamper(answer.RecordBatches)
		}
		response := r.ResponseKind().(*kmsg.FetchResponse)
		response.Topics = []kmsg.FetchResponseTopic{{Topic: topic, Partitions: []kmsg.FetchResponseTopicPartition{answer}}}
		return response, nil, true
	})
}

func TestEmptyAndShortenedBatchesAreSteppedOver(t *testing.T) {
	t.Parallel()
	for name, perFetch := range map[string]int{"one batch a fetch": 1, "all in one fetch": 100} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := kafkatest.Start(t, 1, topic)
			serveLog(k, perFetch, nil,
				rawBatch{first: 0, last: 4, values: []string{"a"}},
				rawBatch{first: 5, last: 5, values: []string{"b"}},
				rawBatch{first: 6, last: 8},
				rawBatch{first: 9, last: 9},
				rawBatch{first: 20, last: 21, values: []string{"c", "d"}},
				rawBatch{first: 22, last: 25},
			)
			m := startReading(t, k, readPosts)

			m.expect("a", "b", "c", "d")
			awaitCommit(t, k, 26)
			m.stop()

			wantCommitted(t, k, 0, 26)
			if len(m.seen) > 0 {
				t.Errorf("read offset %d again", (<-m.seen).Source.Offset)
			}
		})
	}
}

func TestABatchDamagedOnItsWayIsFetchedAgain(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	damaged := false
	serveLog(k, 1, func(raw []byte) {
		if !damaged {
			raw[len(raw)-2]++
			damaged = true
		}
	}, rawBatch{values: []string{"intact"}})

	m := startReading(t, k, readPosts)

	m.expect("intact")
	m.log.Await("retrying")
}

func TestAMissingOrAbsurdTimestampBecomesTheZeroTime(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	serveLog(k, 2, nil,
		rawBatch{first: 0, last: 0, timestamp: -1, values: []string{"none"}},
		rawBatch{first: 1, last: 1, timestamp: 1767605400_000_000, values: []string{"microseconds"}},
	)

	for _, rec := range startReading(t, k, readPosts).take(2) {
		if !rec.Source.Timestamp.IsZero() {
			t.Errorf("%s gave %v", rec.Value, rec.Source.Timestamp)
		}
	}
}

func TestTheBrokersTimeReplacesTheProducersWhereTheTopicSaysSo(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	serveLog(k, 3, nil,
		rawBatch{first: 0, last: 1, timestamp: 1000, appended: 5000, values: []string{"a", "b"}},
		rawBatch{first: 2, last: 2, timestamp: 2000, values: []string{"c"}},
		rawBatch{first: 3, last: 3, timestamp: 3000, appended: 6000, values: []string{"d"}},
		rawBatch{first: 4, last: 4, timestamp: 4000, appended: 7000, values: []string{"e"}},
	)

	var got []int64
	for _, rec := range startReading(t, k, readPosts).take(5) {
		got = append(got, rec.Source.Timestamp.UnixMilli())
	}
	if want := []int64{5000, 5000, 2000, 6000, 7000}; !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestSeveralTopicsAndAnAddedPartitionAreRead(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic, "comments")
	k.Produce(&kgo.Record{Topic: "comments", Value: []byte("comment")})
	m := startReading(t, k, consumer.Config{Topics: []string{topic, "comments"}, Group: group})
	m.expect("comment")

	_, err := k.Admin().CreatePartitions(kafkatest.Context(t), 1, topic)
	kafkatest.Must(t, err)
	kafkatest.Must(t, k.NewClient().ProduceSync(kafkatest.Context(t), posts(1, "in the new partition")...).FirstErr())

	m.expect("in the new partition")
}

func commitFor(t *testing.T, k *kafkatest.Kafka, offset int64) {
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, offset, -1)
	kafkatest.Must(t, k.Admin().CommitAllOffsets(kafkatest.Context(t), group, offsets))
}

func TestOffsetsLostToRetentionAreLogged(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, numbered(7)...)...)
	commitFor(t, k, 2)
	kafkatest.Must(t, k.Fake().DeleteRecords(topic, 0, 5))

	m := startReading(t, k, readPosts)

	m.expect("5", "6")
	m.log.Await(`"lost_offsets":3`)
}

func TestANewGroupOnATrimmedTopicReportsNoLoss(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, numbered(7)...)...)
	kafkatest.Must(t, k.Fake().DeleteRecords(topic, 0, 5))

	m := startReading(t, k, readPosts)

	m.expect("5", "6")
	if strings.Contains(m.log.Text(), "lost_offsets") {
		t.Error("a loss was reported")
	}
}

func TestAnOffsetPastTheEndStartsOverAndIsLogged(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "a", "b")...)
	commitFor(t, k, 100)

	m := startReading(t, k, readPosts)

	m.expect("a", "b")
	m.log.Await("starting over")
	m.stop()
	wantCommitted(t, k, 0, 2)
}

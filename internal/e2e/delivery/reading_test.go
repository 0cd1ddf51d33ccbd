package delivery_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/e2e/audit"
	"github.com/suasion/suasion/internal/e2e/rig"
)

func TestPostsDeletionsAndBrokenRecordsAreEachAnsweredOnceAndInOrder(t *testing.T) {
	site := newSite(t)
	site.CreateAll(4)
	site.Produce(rig.NewFeed(site.Input, 4, 1).Mixed(2000)...)
	service := site.Run()
	site.Finish(service)

	report := site.Audit()
	rig.Must(t, report.ExactlyOnce())
	if report.Records != 2000 || report.Deleted == 0 || len(site.Read(site.Output("dead"))) == 0 {
		t.Errorf("the input should have held every kind of record: %s", report)
	}
	if strings.Contains(service.Log(), "morning train") {
		t.Error("the log quotes a post")
	}
}

func TestANullValueDeletesAndAnEmptyOneIsADeadLetter(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	site.Produce(rig.Deletion(site.Input, 0, "null"), &kgo.Record{Topic: site.Input, Key: []byte("empty"), Value: []byte{}})
	site.Finish(site.Run())

	rig.Must(t, site.Audit().ExactlyOnce())
	wantKeys(t, site, site.Output("spans"), "null")
	wantKeys(t, site, site.Output("dead"), "empty")
}

func TestOnlyCommittedTransactionsAreScored(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	endAborted := transaction(t, site, "aborted-1", "aborted-2")
	endCommitted := transaction(t, site, "committed-1", "committed-2")
	site.Produce(post(site, "plain"))
	endAborted(kgo.TryAbort)
	endCommitted(kgo.TryCommit)
	settled := site.Ends(site.Input).Sum()

	endOpen := transaction(t, site, "open")
	site.Produce(post(site, "behind the open one"))
	service := site.Run()
	service.Await("a commit up to the open transaction", func() bool { return site.Committed(site.Group).Sum() == settled })
	wantKeys(t, site, site.Output("techniques"), "committed-1", "committed-2", "plain")
	service.Await("a warning", func() bool { return strings.Contains(service.Log(), "a transaction is open") })
	if service.Metric("suasion_input_wait_seconds") == 0 {
		t.Error("the metrics show no wait")
	}

	// The log now ends in a marker, which the group must commit past.
	endOpen(kgo.TryAbort)
	site.Finish(service)
	wantKeys(t, site, site.Output("techniques"), "committed-1", "committed-2", "plain", "behind the open one")
	rig.Must(t, site.Audit().ExactlyOnce())
}

func TestAnAbortedTransactionLargerThanAFetchIsPassedOver(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	client := site.Connect(kgo.TransactionalID(site.Input), kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerBatchMaxBytes(32<<10))
	for _, outcome := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit, kgo.TryAbort} {
		records := posts(site, "committed")
		if outcome == kgo.TryAbort {
			records = rig.NewFeed(site.Input, 1, 1).Posts(5000)
		}
		rig.Must(t, client.BeginTransaction())
		rig.Must(t, client.ProduceSync(rig.Context(t), records...).FirstErr())
		rig.Must(t, client.EndTransaction(rig.Context(t), outcome))
	}
	site.Produce(post(site, "last"))
	site.Finish(site.Run())
	wantKeys(t, site, site.Output("techniques"), "committed", "last")
}

func TestACompactedTopicIsReadAcrossGapsAndEmptyBatches(t *testing.T) {
	site := newSite(t)
	createCompacted(t, site)
	site.CreateAll(1)
	site.Finish(site.Run())
	rig.Must(t, site.Audit().ExactlyOnce())
}

func TestEveryCodecIsRead(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	feed := rig.NewFeed(site.Input, 1, 1)
	codecs := []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()}
	for _, codec := range codecs {
		produceBatch(t, site, feed.Posts(50), kgo.ProducerBatchCompression(codec))
	}
	stored := map[uint8]bool{}
	for _, r := range site.Read(site.Input) {
		stored[r.Attrs.CompressionType()] = true
	}
	if len(stored) != len(codecs) {
		t.Fatalf("the log holds only the codecs %v", stored)
	}

	site.Finish(site.Run())
	rig.Must(t, site.Audit().ExactlyOnce())
}

// Java's framing of snappy and lz4 is not the one that Go producers use.
func TestTopicsThatTheBrokerCompressesAreRead(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	var topics []string
	for _, codec := range []string{"gzip", "snappy", "lz4", "zstd"} {
		topic := site.Input + "-" + codec
		site.Create(1, map[string]string{"compression.type": codec}, topic)
		produceBatch(t, site, rig.NewFeed(topic, 1, 1).Posts(300), kgo.ProducerBatchCompression(kgo.NoCompression()))
		topics = append(topics, topic)
	}
	service := site.Run("--topic", strings.Join(topics, ","))
	service.Await("every topic to be committed", func() bool { return site.CaughtUp(topics...) })
	service.Stop()
	rig.Must(t, site.Audit(topics...).ExactlyOnce())
}

func TestTheSourceTimestampIsTheOneThatTheTopicKeeps(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"CreateTime", "LogAppendTime"} {
		t.Run(kind, func(t *testing.T) {
			site := newSite(t)
			site.Create(1, map[string]string{"message.timestamp.type": kind}, site.Input)
			site.CreateAll(1)
			records := posts(site, "first", "second")
			for i, r := range records {
				r.Timestamp = time.Now().Add(-time.Duration(1+i) * time.Hour)
			}
			produceBatch(t, site, records)
			site.Finish(site.Run())

			stored := site.Read(site.Input)
			for i, message := range site.Read(site.Output("techniques")) {
				var answer struct{ Source struct{ Timestamp time.Time } }
				rig.Must(t, json.Unmarshal(message.Value, &answer))
				if !answer.Source.Timestamp.Equal(stored[i].Timestamp) {
					t.Errorf("the source timestamp is %s, and the record's is %s", answer.Source.Timestamp, stored[i].Timestamp)
				}
			}
		})
	}
}

func TestSeveralTopicsAndAddedPartitionsAreRead(t *testing.T) {
	site := newSite(t)
	site.CreateAll(2)
	comments := site.Input + "-comments"
	site.Create(3, nil, comments)
	site.Produce(append(rig.NewFeed(site.Input, 2, 1).Mixed(100), rig.NewFeed(comments, 3, 2).Mixed(100)...)...)
	service := site.Run("--topic", site.Input+","+comments)
	service.Await("both topics to be committed", func() bool { return site.CaughtUp(comments) })

	added, err := site.Admin.CreatePartitions(rig.Context(t), 2, site.Input)
	rig.Must(t, err)
	rig.Must(t, added.Error())
	// A new client, since the usual one remembers the old count.
	fresh := rig.NewClient(t, shared.Endpoint(rig.Plaintext))
	rig.Await(t, "the new partitions", func() bool { return len(fresh.Ends(site.Input)) == 4 })
	fresh.Produce(rig.Post(site.Input, 2, "on the third", rig.Text(1)), rig.Post(site.Input, 3, "on the fourth", rig.Text(1)))
	site.Client = fresh
	site.Finish(service)

	report := site.Audit(comments)
	rig.Must(t, report.ExactlyOnce())
	if report.Records != 202 {
		t.Errorf("the audit missed a partition: %s", report)
	}
}

func TestOffsetsLostToRetentionAreLoggedAndCounted(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	site.Produce(posts(site, "read-1", "read-2")...)
	site.Finish(site.Run())

	site.Produce(posts(site, "lost-1", "lost-2", "lost-3", "left")...)
	deleteBefore(t, site, 5)
	service := site.Run()
	site.AwaitCaughtUp(service)
	service.AwaitLog(`"lost_offsets":3`)
	wantMetric(t, service, 3, "suasion_lost_offsets_total")
	wantKeys(t, site, site.Output("techniques"), "read-1", "read-2", "left")
}

func TestANewGroupOnATrimmedTopicCountsNoLoss(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	site.Produce(posts(site, "expired", "left")...)
	deleteBefore(t, site, 1)
	service := site.Run()
	site.AwaitCaughtUp(service)
	wantMetric(t, service, 0, "suasion_lost_offsets_total")
	wantKeys(t, site, site.Output("techniques"), "left")
}

func TestAMistypedInputTopicIsNamedAndNotCreated(t *testing.T) {
	site := newSite(t)
	service := site.Run("--create-topics")
	if code := service.Wait(); code != 1 || !strings.Contains(service.Log(), fmt.Sprintf("%q does not exist", site.Input)) {
		t.Errorf("exit code %d; want 1, and the topic named", code)
	}
	topics, err := site.Admin.ListTopics(rig.Context(t))
	rig.Must(t, err)
	if topics.Has(site.Input) {
		t.Error("the broker was led to create the topic")
	}
}

func TestCheckShowsRecordsAndChangesNothing(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	site.Produce(post(site, "visible"))
	transaction(t, site, "aborted")(kgo.TryAbort)
	check := site.Command("check")
	check.Succeed()

	if shown := check.Stdout(); !strings.Contains(shown, `"visible"`) || strings.Contains(shown, "aborted") {
		t.Error("check should show the committed record alone")
	}
	if len(site.Committed(site.Group)) > 0 || audit.Compare(nil, site.Published(site.Prefix)).Messages > 0 {
		t.Error("check committed or published something")
	}
}

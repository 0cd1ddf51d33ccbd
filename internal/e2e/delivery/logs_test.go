package delivery_test

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/e2e/rig"
)

// These shape the first partition of a site's input in ways that trip readers up.

// transaction writes posts in a transaction, and leaves it open until end is called.
func transaction(t *testing.T, site *rig.Site, ids ...string) (end func(kgo.TransactionEndTry)) {
	t.Helper()
	client := site.Connect(kgo.TransactionalID(site.Input + "-" + ids[0]))
	rig.Must(t, client.BeginTransaction())
	rig.Must(t, client.ProduceSync(rig.Context(t), posts(site, ids...)...).FirstErr())
	return func(outcome kgo.TransactionEndTry) {
		t.Helper()
		before := site.Ends(site.Input).Sum()
		rig.Must(t, client.EndTransaction(rig.Context(t), outcome))
		rig.Await(t, "the transaction's marker", func() bool { return site.Ends(site.Input).Sum() > before })
	}
}

// produceBatch writes the records as one batch from a producer of their own.
func produceBatch(t *testing.T, site *rig.Site, records []*kgo.Record, options ...kgo.Opt) {
	t.Helper()
	client := site.Connect(append(options, kgo.ManualFlushing())...)
	var outcome kgo.FirstErrPromise
	for _, r := range records {
		client.Produce(rig.Context(t), r, outcome.Promise())
	}
	rig.Must(t, client.Flush(rig.Context(t)))
	rig.Must(t, outcome.Err())
}

// createCompacted makes an input topic and has the broker compact it, so that
// batches lose their head, their middle, their tail, and everything.
func createCompacted(t *testing.T, site *rig.Site) {
	t.Helper()
	site.Create(1, map[string]string{"segment.ms": "100", "min.cleanable.dirty.ratio": "0", "delete.retention.ms": "0"}, site.Input)
	for _, ids := range [][]string{{"a", "kept-1", "b", "kept-2", "c", "d"}, {"e", "f"}, {"g"}, {"kept-3", "h"}} {
		produceBatch(t, site, posts(site, ids...))
	}
	transaction(t, site, "kept-1")(kgo.TryAbort)
	transaction(t, site, "a")(kgo.TryCommit)
	produceBatch(t, site, posts(site, "a", "b", "c", "d", "e", "f", "g", "h"))
	// Apache Kafka keeps two batches and both markers, with nothing in them. The embedded broker does not.
	const survivors, emptied = 11, 4
	compactInput(t, site, survivors, func() bool { return !*onApache || emptyBatches(t, site) >= emptied })
}

// compactInput turns compaction on, and waits until only the survivors are left and the log has settled.
// It adds posts with keys of their own, so that the broker has nothing to remove while the test goes on.
func compactInput(t *testing.T, site *rig.Site, survivors int, settled func() bool) {
	t.Helper()
	_, err := site.Admin.AlterTopicConfigs(rig.Context(t), []kadm.AlterConfig{{Name: "cleanup.policy", Value: new("compact")}}, site.Input)
	rig.Must(t, err)
	fillers := 0
	rig.Await(t, "compaction", func() bool {
		// The newest segment is never compacted, and only a write closes it.
		fillers++
		site.Produce(post(site, fmt.Sprint("filler-", fillers)))
		shared.Compact()
		return len(site.Read(site.Input)) == survivors+fillers && settled()
	})
}

func emptyBatches(t *testing.T, site *rig.Site) (count int) {
	t.Helper()
	topics, err := site.Admin.ListTopics(rig.Context(t), site.Input)
	rig.Must(t, err)
	leader := site.Kafka.Broker(int(topics[site.Input].Partitions[0].Leader))

	for offset, end := int64(0), site.Ends(site.Input).Sum(); offset < end; {
		partition := kmsg.NewFetchRequestTopicPartition()
		partition.FetchOffset, partition.PartitionMaxBytes = offset, 1 // which gives the first batch alone
		request := kmsg.NewPtrFetchRequest()
		request.Topics = []kmsg.FetchRequestTopic{{Topic: site.Input, TopicID: topics[site.Input].ID, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
		answer, err := request.RequestWith(rig.Context(t), leader)
		rig.Must(t, err)
		var batch kmsg.RecordBatch
		rig.Must(t, batch.ReadFrom(answer.Topics[0].Partitions[0].RecordBatches))
		if batch.NumRecords == 0 {
			count++
		}
		offset = batch.FirstOffset + int64(batch.LastOffsetDelta) + 1
	}
	return count
}

// deleteBefore does what retention does, at a moment of the test's choosing.
func deleteBefore(t *testing.T, site *rig.Site, offset int64) {
	t.Helper()
	var offsets kadm.Offsets
	offsets.Add(kadm.Offset{Topic: site.Input, At: offset})
	deleted, err := site.Admin.DeleteRecords(rig.Context(t), offsets)
	rig.Must(t, err)
	rig.Must(t, deleted.Error())
}

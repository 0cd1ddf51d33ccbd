package consumer_test

import (
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
)

// leaveOpen writes to partition 0 in a transaction that has not ended.
func leaveOpen(t *testing.T, k *kafkatest.Kafka, values ...string) *kgo.Client {
	client := k.NewClient(kgo.TransactionalID(rand.Text()), kgo.TransactionTimeout(10*time.Minute))
	kafkatest.Must(t, client.BeginTransaction())
	kafkatest.Must(t, client.ProduceSync(kafkatest.Context(t), posts(0, values...)...).FirstErr())
	return client
}

func transact(t *testing.T, k *kafkatest.Kafka, how kgo.TransactionEndTry, values ...string) {
	kafkatest.Must(t, leaveOpen(t, k, values...).EndTransaction(kafkatest.Context(t), how))
}

func wantPeek(t *testing.T, k *kafkatest.Kafka, n int, want string) {
	t.Helper()
	records, err := consumer.Peek(kafkatest.Context(t), k.Cluster, topic, n)
	kafkatest.Must(t, err)
	var values []string
	for _, rec := range records {
		values = append(values, string(rec.Value))
	}
	if got := strings.Join(values, " "); got != want {
		t.Errorf("the last %d are %q, want %q", n, got, want)
	}
}

func TestPeekGivesTheLatestOfAllPartitionsAndJoinsNoGroup(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 3, topic)
	wantPeek(t, k, 5, "")
	for i, value := range numbered(7) {
		k.Produce(&kgo.Record{Topic: topic, Partition: int32(i % 2), Value: []byte(value), Timestamp: time.Unix(int64(1000+i), 0)})
	}

	wantPeek(t, k, 0, "")
	wantPeek(t, k, 3, "4 5 6")
	wantPeek(t, k, 100, "0 1 2 3 4 5 6")
	if groups, err := k.Admin().ListGroups(kafkatest.Context(t)); err != nil || len(groups) > 0 {
		t.Errorf("the groups are %v (%v)", groups, err)
	}
}

func TestPeekLooksBackPastWhatIsNotCommittedAndStopsAtRetention(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, "deleted", "a")...)
	transact(t, k, kgo.TryCommit, "b", "c")
	transact(t, k, kgo.TryAbort, numbered(40)...)
	leaveOpen(t, k, "open")
	k.Produce(posts(0, "behind the open one")...)
	kafkatest.Must(t, k.Fake().DeleteRecords(topic, 0, 1))

	wantPeek(t, k, 2, "b c")
	wantPeek(t, k, 5, "a b c")
}

func TestPeekNamesAMissingTopic(t *testing.T) {
	t.Parallel()
	_, err := consumer.Peek(kafkatest.Context(t), kafkatest.Start(t, 1).Cluster, topic, 5)
	kafkatest.WantError(t, err, `"posts" does not exist`)
}

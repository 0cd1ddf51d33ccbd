package broker_test

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/demo/broker"
	"github.com/suasion/suasion/internal/kafkatest"
)

func TestABrokerServesItsTopicsOnLoopback(t *testing.T) {
	k := kafkatest.StartWith(t, broker.Options{Topics: []string{"posts", "suasion.dead", "posts"}})

	if !netip.MustParseAddrPort(k.Addr()).Addr().IsLoopback() {
		t.Errorf("listening on %s", k.Addr())
	}
	topics, err := k.Admin().ListTopics(kafkatest.Context(t))
	kafkatest.Must(t, err)
	for _, name := range []string{"posts", "suasion.dead"} {
		if got := len(topics[name].Partitions); got != broker.DefaultPartitions {
			t.Errorf("%s has %d partitions, want %d", name, got, broker.DefaultPartitions)
		}
	}
}

func TestWritingToAMistypedTopicDoesNotCreateIt(t *testing.T) {
	k := kafkatest.Start(t, 1, "posts")
	client := k.NewClient(kgo.AllowAutoTopicCreation(), kgo.UnknownTopicRetries(0))

	err := client.ProduceSync(kafkatest.Context(t), &kgo.Record{Topic: "psots"}).FirstErr()

	if !errors.Is(err, kerr.UnknownTopicOrPartition) || k.Fake().TopicInfo("psots") != nil {
		t.Errorf("got %v, want the topic to stay unknown", err)
	}
}

func TestARestartKeepsRecordsAndOffsetsAndAddsNewTopics(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "there", "yet")
	before := kafkatest.StartWith(t, broker.Options{DataDir: dir, Topics: []string{"posts"}, Partitions: 2})
	before.Produce(&kgo.Record{Topic: "posts", Partition: 1, Value: []byte("kept")})
	var offsets kadm.Offsets
	offsets.AddOffset("posts", 1, 1, -1)
	kafkatest.Must(t, before.Admin().CommitAllOffsets(kafkatest.Context(t), "readers", offsets))
	before.Close()

	after := kafkatest.StartWith(t, broker.Options{DataDir: dir, Topics: []string{"posts", "later"}, Partitions: 3})

	if records := after.Records("posts"); len(records) != 1 || string(records[0].Value) != "kept" {
		t.Errorf("got records %v", records)
	}
	if got := after.Committed("readers", "posts", 1); got != 1 {
		t.Errorf("committed offset is %d, want 1", got)
	}
	if old, added := len(after.Fake().PartitionInfos("posts")), len(after.Fake().PartitionInfos("later")); old != 2 || added != 3 {
		t.Errorf("the old topic has %d partitions and the new one %d, want 2 and 3", old, added)
	}
}

func TestAPortInUseIsNamed(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	defer func() { _ = taken.Close() }()
	port, dir := taken.Addr().(*net.TCPAddr).Port, t.TempDir()

	_, err = broker.Start(broker.Options{Port: port, DataDir: dir})

	kafkatest.WantError(t, err, strconv.Itoa(port), "already in use")
	kafkatest.StartWith(t, broker.Options{DataDir: dir}) // the failure left the folder free
}

func TestTwoBrokersCannotShareADataFolder(t *testing.T) {
	options := broker.Options{DataDir: t.TempDir()}
	kafkatest.StartWith(t, options)

	_, err := broker.Start(options)

	kafkatest.WantError(t, err, options.DataDir, "another broker")
}

func TestWrongOptionsAreNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	kafkatest.Must(t, os.WriteFile(file, nil, 0o600))
	for want, options := range map[string]broker.Options{
		"port 70000":    {Port: 70000},
		"-1 partitions": {Partitions: -1},
		file:            {DataDir: file},
		`"a/b c"`:       {Topics: []string{"a/b c"}},
	} {
		_, err := broker.Start(options)
		kafkatest.WantError(t, err, want)
	}
}

package delivery_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/e2e/rig"
)

func newLimitedSite(t *testing.T, limit string) *rig.Site {
	t.Helper()
	built, err := program()
	rig.Must(t, err)
	// Not yet parallel: a script cannot be run while another test's fork holds it open for writing.
	limited := built.Limited(t, limit)
	t.Parallel()
	return rig.NewSite(t, limited, shared.Endpoint(rig.Plaintext))
}

func TestARecordTooLargeToReadIsAStubWhoseCommandScoresIt(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	site.ProduceBatch(site.Input, 0, rig.PaddedBatch(t, 900_000, 9<<20, 900_000))
	site.Finish(site.Run())
	wantKeys(t, site, site.Output("techniques"), "padded-0", "padded-2")
	wantKeys(t, site, site.Output("dead"), site.Input+"/0/1")

	redrive := site.Command("redrive")
	redrive.Wait()
	_, command, found := strings.Cut(redrive.Stdout(), ": suasion replay ")
	if !found {
		t.Fatal("redrive gave no command")
	}
	command, _, _ = strings.Cut(command, "\n")
	site.Command(strings.Fields("replay " + command)...).Succeed()

	wantKeys(t, site, site.Output("techniques"), "padded-0", "padded-2", "padded-1")
}

func TestMorePartitionsThanDescriptorsAreRead(t *testing.T) {
	const partitions = 64
	site := newLimitedSite(t, "-n 48")
	site.Create(partitions, nil, site.Input)
	site.CreateAll(2)
	feed := rig.NewFeed(site.Input, partitions, 1)
	site.Produce(feed.Posts(2 * partitions)...)
	service := site.Run()
	site.AwaitCaughtUp(service)
	site.Produce(feed.Posts(2 * partitions)...)
	site.Finish(service)

	rig.Must(t, site.Audit().ExactlyOnce())
	if strings.Contains(service.Log(), "too many open files") {
		t.Error("the descriptors ran out")
	}
}

func TestRunningOutOfDescriptorsIsSaid(t *testing.T) {
	site := newLimitedSite(t, "-n 11")
	site.CreateAll(2)
	site.Produce(post(site, "p"))

	site.Run().AwaitLog("too many open files")
}

func TestABatchWhoseTailWasCompactedTakesFewFetches(t *testing.T) {
	site := newSite(t)
	site.Create(1, map[string]string{"segment.ms": "100", "min.cleanable.dirty.ratio": "0"}, site.Input)
	site.CreateAll(1)
	produceBatch(t, site, posts(site, append([]string{"kept"}, slices.Repeat([]string{"edited"}, 5000)...)...))
	site.Produce(post(site, "edited"))
	compactInput(t, site, 2, func() bool { return true })
	link := rig.NewLink(t, site.Brokers())

	site.Finish(site.Run(link.Flag()))

	rig.Must(t, site.Audit().ExactlyOnce())
	if fetches := link.Requests(kmsg.Fetch); fetches > 500 {
		t.Errorf("it took %d fetches", fetches)
	}
}

func TestATimestampThatCannotBeWrittenIsLeftOut(t *testing.T) {
	site := newSite(t)
	site.Create(1, map[string]string{"retention.ms": "-1"}, site.Input)
	site.CreateAll(1)
	records := []*kgo.Record{post(site, "none"), post(site, "broken"), rig.Deletion(site.Input, 0, "deleted"), post(site, "seconds")}
	records[1].Value = []byte("{")
	for _, r := range records {
		r.Timestamp = time.UnixMilli(-1)
	}
	records[3].Timestamp = time.UnixMilli(time.Now().Unix())
	for _, r := range records {
		site.Produce(r)
	}
	service := site.Run()
	site.AwaitCaughtUp(service)
	wantMetric(t, service, 0, "suasion_latency_seconds_count")
	service.Stop()
	site.Command("redrive").Succeed()

	wantKeys(t, site, site.Output("dead"), "broken", "broken")
	for _, message := range site.Read(site.Output("techniques"), site.Output("dead")) {
		dated := bytes.Contains(message.Value, []byte(`"timestamp"`)) ||
			slices.ContainsFunc(message.Headers, func(h kgo.RecordHeader) bool { return h.Key == "suasion-source-timestamp" })
		if dated != (string(message.Key) == "seconds") {
			t.Errorf("%s has the value %s and the headers %q", message.Key, message.Value, message.Headers)
		}
	}
}

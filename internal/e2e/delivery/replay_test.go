package delivery_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/e2e/audit"
	"github.com/suasion/suasion/internal/e2e/rig"
)

// crawl is a rate at which no replay here can finish before the test has had its turn.
const crawl = "--rate=5"

func createWithReplayTopics(site *rig.Site, partitions int) {
	site.CreateAll(partitions)
	site.Create(partitions, nil, rig.OutputTopics(site.Output("replay"))...)
}

func replay(site *rig.Site, flags ...string) *rig.Service {
	return site.Command(append([]string{"replay"}, flags...)...)
}

// auditReplay also checks that the live group and its output were left alone.
func auditReplay(t *testing.T, site *rig.Site, wanted []*kgo.Record) audit.Report {
	t.Helper()
	if len(site.Committed(site.Group)) > 0 || site.Ends(rig.OutputTopics(site.Prefix)...).Sum() > 0 {
		t.Error("the replay touched the live group or its output")
	}
	return audit.Compare(wanted, site.Published(site.Output("replay")))
}

func TestReplayScoresAHalfOpenRangeOfTime(t *testing.T) {
	site := newSite(t)
	createWithReplayTopics(site, 3)
	start := time.Now().Add(-24 * time.Hour).Truncate(time.Second)
	hour := func(n int) time.Time { return start.Add(time.Duration(n) * time.Hour) }
	// Partition 0 spans the range, 1 ends before it, and 2 ends inside it.
	var records, wanted []*kgo.Record
	for partition, hours := range [][]int{{0, 1, 2, 3, 4, 5}, {0, 1}, {1, 3}} {
		for _, n := range hours {
			r := rig.Post(site.Input, partition, fmt.Sprint(partition, "-", n), rig.Text(1))
			r.Timestamp = hour(n)
			records = append(records, r)
			if 2 <= n && n < 4 {
				wanted = append(wanted, r)
			}
		}
	}
	site.Produce(records...)

	run := replay(site, "--from", hour(2).Format(time.RFC3339), "--to", hour(4).Format(time.RFC3339))
	run.Succeed()
	rig.Must(t, auditReplay(t, site, wanted).ExactlyOnce())
	if !strings.Contains(run.Stdout(), "3 of 3 offsets") {
		t.Error("the summary should count three offsets")
	}
}

func TestReplayOfAnEmptyRangeEndsCleanly(t *testing.T) {
	site := newSite(t)
	createWithReplayTopics(site, 2)
	replay(site, "--from", "earliest", "--to", "latest").Succeed()
	replay(site, "--from", "earliest", "--job", "nothing").Succeed()

	old := post(site, "old")
	old.Timestamp = time.Now().Add(-24 * time.Hour)
	site.Produce(old)
	replay(site, "--from", "1h").Succeed()
	replay(site, "--from", "0:1", "--to", "0:1").Succeed()
	rig.Must(t, auditReplay(t, site, nil).ExactlyOnce())
}

func TestReplayEndsOnMarkersAndBeforeAnOpenTransaction(t *testing.T) {
	site := newSite(t)
	createWithReplayTopics(site, 1)
	transaction(t, site, "committed")(kgo.TryCommit)
	transaction(t, site, "aborted-1", "aborted-2")(kgo.TryAbort)
	wanted := site.Read(site.Input)
	transaction(t, site, "open")

	replay(site, "--from", "earliest", "--to", "latest").Succeed()
	// This range holds nothing but a marker and an aborted record.
	replay(site, "--from", "0:1", "--to", "0:3").Succeed()
	rig.Must(t, auditReplay(t, site, wanted).ExactlyOnce())
}

func TestReplayOfACompactedTopicCanStartAndEndInGaps(t *testing.T) {
	site := newSite(t)
	createCompacted(t, site)
	createWithReplayTopics(site, 1)
	// Compaction took offsets 4 to 8, and 10.
	for _, bounds := range [][2]string{{"earliest", "0:5"}, {"0:5", "0:8"}, {"0:8", "0:11"}, {"0:11", "latest"}} {
		replay(site, "--from", bounds[0], "--to", bounds[1]).Succeed()
	}
	rig.Must(t, auditReplay(t, site, site.Read(site.Input)).ExactlyOnce())
}

// startJob returns when a slow process has stored some progress of a new job.
func startJob(t *testing.T, site *rig.Site, feed *rig.Feed) (slow *rig.Service, group string, wanted []*kgo.Record) {
	t.Helper()
	site.Produce(feed.Mixed(2000)...)
	wanted, group = site.Read(site.Input), site.Group+".replay.audit"
	slow = replay(site, "--from", "earliest", "--job", "audit", crawl)
	slow.Await("stored progress", func() bool { return site.Committed(group).Sum() > 0 })
	return slow, group, wanted
}

func TestAKilledJobResumesWithItsEndUnchanged(t *testing.T) {
	site := newSite(t)
	createWithReplayTopics(site, 4)
	feed := rig.NewFeed(site.Input, 4, 1)
	killed, group, wanted := startJob(t, site, feed)
	killed.Kill()
	stored := site.Committed(group)
	site.Produce(feed.Posts(20)...)

	replay(site, "--from", "earliest", "--job", "audit").Succeed()
	rig.Must(t, auditReplay(t, site, wanted).AtLeastOnce())
	seen := map[audit.Source]bool{}
	for _, message := range site.Read(site.Output("replay.techniques")) {
		source := sourceOf(t, message)
		if seen[source] && source.Offset < stored[source.Partition] {
			t.Fatalf("%s was scored again, though the job had stored it as done", source)
		}
		seen[source] = true
	}
}

func TestASecondProcessTakesAShareOfAJobAndThenTheRest(t *testing.T) {
	site := newSite(t)
	createWithReplayTopics(site, 4)
	slow, group, wanted := startJob(t, site, rig.NewFeed(site.Input, 4, 1))
	ends := site.Ends(site.Input)

	helper := replay(site, "--job", "audit")
	slow.Await("the helper to finish a partition", func() bool {
		for partition, offset := range site.Committed(group) {
			if offset == ends[partition] {
				return true
			}
		}
		return false
	})
	slow.Signal(syscall.SIGTERM)
	if code := slow.Wait(); code != 1 || !strings.Contains(slow.Log(), "stopped before the end") {
		t.Errorf("exit code %d; want 1, and word that the job is unfinished", code)
	}
	helper.Succeed()
	rig.Must(t, auditReplay(t, site, wanted).ExactlyOnce())
}

func TestProcessesThatStartAJobTogetherAllEndCleanly(t *testing.T) {
	site := newSite(t)
	createWithReplayTopics(site, 4)
	site.Produce(rig.NewFeed(site.Input, 4, 1).Mixed(1000)...)
	job := []string{"--from", "earliest", "--job", "audit"}
	for _, process := range []*rig.Service{replay(site, job...), replay(site, job...), replay(site, job...)} {
		process.Succeed()
	}
	// A finished job stays finished.
	replay(site, job...).Succeed()
	rig.Must(t, auditReplay(t, site, site.Read(site.Input)).ExactlyOnce())
}

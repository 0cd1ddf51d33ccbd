package delivery_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/e2e/audit"
	"github.com/suasion/suasion/internal/e2e/rig"
)

func createWithCompactedOutput(site *rig.Site, partitions int) {
	site.Create(partitions, map[string]string{"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0.01"},
		site.Output("techniques"), site.Output("spans"), site.Output("skipped"))
	site.CreateAll(partitions)
}

// wantLatestLast checks what compaction keeps: for each id, a message from the last of these records with that key.
func wantLatestLast(t *testing.T, site *rig.Site, records []*kgo.Record) {
	t.Helper()
	latest := map[string]*kgo.Record{}
	for _, r := range records {
		latest[string(r.Key)] = r
	}
	for _, task := range rig.Tasks {
		last := map[string]*kgo.Record{}
		for _, message := range site.Read(site.Output(task)) {
			last[string(message.Key)] = message
		}
		for id, r := range latest {
			if message := last[id]; message == nil {
				t.Errorf("%s has nothing for %s", task, id)
			} else if from := sourceOf(t, message); from != audit.PlaceOf(r) || (message.Value == nil) != (r.Value == nil) {
				t.Errorf("%s ends in a message from %s for %s, whose latest record is %s", task, from, id, audit.PlaceOf(r))
			}
		}
	}
}

func wantSuperseded(t *testing.T, process *rig.Service, count int) {
	t.Helper()
	if !regexp.MustCompile(fmt.Sprintf(`superseded +%d,`, count)).MatchString(process.Stdout()) {
		t.Errorf("the summary should count %d superseded records", count)
	}
}

func TestRedriveAndReplayLeaveLaterEditsAndDeletionsStanding(t *testing.T) {
	site := newSite(t)
	createWithCompactedOutput(site, 2)
	var records []*kgo.Record
	for _, id := range []string{"kept", "deleted", "edited", "deleted elsewhere"} {
		long := rig.Post(site.Input, 0, id, rig.Text(10))
		long.Timestamp = time.Now().Add(-time.Hour)
		records = append(records, long)
	}
	records = append(records, rig.Deletion(site.Input, 0, "deleted"), post(site, "edited"), rig.Deletion(site.Input, 1, "deleted elsewhere"))
	site.Produce(records...)
	live := site.Run("--max-text-bytes", "200")
	site.AwaitCaughtUp(live)

	for _, command := range [][]string{{"redrive"}, {"replay", "--from", "0:0", "--to", "0:4", "--output-prefix", site.Prefix}} {
		process := site.Command(command...)
		process.Succeed()
		wantSuperseded(t, process, 3)
		wantLatestLast(t, site, records)
	}
	site.Finish(live)
}

// The replay's first write is held back on its way, so the service always overtakes it.
func TestAReplayThatLosesTheRaceWithTheServiceIsMended(t *testing.T) {
	for _, ending := range []string{"finishes", "stops", "is killed and run again"} {
		t.Run("when it "+ending, func(t *testing.T) {
			site := newSite(t)
			createWithCompactedOutput(site, 1)
			records := posts(site, "deleted", "edited", "kept")
			site.Produce(records...)
			live := site.Run()
			site.AwaitCaughtUp(live)

			link := rig.NewLink(t, site.Brokers())
			release := link.HoldWrites()
			flags := []string{"--from", "earliest", "--to", "0:3", "--output-prefix", site.Prefix}
			late := replay(site, append(flags, link.Flag())...)
			late.Await("a write", func() bool { return link.Requests(kmsg.Produce) > 0 })
			later := []*kgo.Record{rig.Deletion(site.Input, 0, "deleted"), post(site, "edited")}
			site.Produce(later...)
			site.AwaitCaughtUp(live)

			switch ending {
			case "finishes":
				release()
				late.Succeed()
			case "stops":
				late.Signal(syscall.SIGTERM)
				late.AwaitLog("draining")
				release()
				late.Wait()
			default:
				late.Signal(syscall.SIGSTOP)
				before := site.Ends(site.Output("techniques"), site.Output("spans")).Sum()
				release()
				late.Await("the late write", func() bool { return site.Ends(site.Output("techniques"), site.Output("spans")).Sum() > before })
				late.Kill()
				late = replay(site, flags...)
				late.Succeed()
			}
			if !strings.Contains(late.Stdout(), "repaired") {
				t.Error("the summary should count the repairs")
			}
			wantLatestLast(t, site, append(records, later...))
			site.Finish(live)
		})
	}
}

func TestASharedJobBesideABusyServiceLeavesEachPostAtItsLatest(t *testing.T) {
	site := newSite(t)
	createWithCompactedOutput(site, 4)
	feed := rig.NewFeed(site.Input, 4, 1)
	var records []*kgo.Record
	produce := func(count int) {
		// A record that is cut short changes no post.
		batch := slices.DeleteFunc(feed.Mixed(count), func(r *kgo.Record) bool { return r.Value != nil && !json.Valid(r.Value) })
		site.Produce(batch...)
		records = append(records, batch...)
	}
	produce(400)
	live := site.Run()
	job := []string{"--from", "earliest", "--job", "renew", "--output-prefix", site.Prefix, "--window", "200", "--rate", "100"}
	first, second := replay(site, job...), replay(site, job...)
	first.AwaitLog("the range is fixed")
	rig.Await(t, "the job to end", func() bool {
		produce(3)
		return !first.Running() && !second.Running()
	})
	first.Succeed()
	second.Succeed()
	site.Finish(live)
	wantLatestLast(t, site, records)
}

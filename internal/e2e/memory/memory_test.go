//go:build kafka && linux

// Package memory_test checks that the service's memory does not follow its backlog.
package memory_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/e2e/rig"
)

const (
	partitions = 4
	tolerance  = 0.10
	// blockedSeconds is long enough for a write to time out twice and be sent again.
	blockedSeconds = 45
)

var usualBacklog = flag.Int("backlog", 50_000, "records in the usual backlog")

func TestPeakMemoryDependsOnNeitherBacklogNorOutput(t *testing.T) {
	program, err := rig.Build(t.TempDir())
	rig.Must(t, err)
	cluster, err := rig.NewApache(1)
	rig.Must(t, err)
	t.Cleanup(cluster.Close)
	rig.Must(t, cluster.Start())
	withBacklog := func(records int) *rig.Site {
		site := rig.NewSite(t, program, cluster.Endpoint(rig.Plaintext))
		fill(site, records)
		return site
	}

	site := withBacklog(*usualBacklog)
	usual := peakOnceCaughtUp(t, site, site.Run())
	t.Logf("%d records: %.1f MiB", *usualBacklog, usual)
	compare := func(situation string, peak float64) {
		change := peak/usual - 1
		t.Logf("%s: %.1f MiB (%+.1f%%)", situation, peak, 100*change)
		if change > tolerance {
			t.Errorf("%s: more than %.0f%% above the usual peak", situation, 100*tolerance)
		}
	}

	site = withBacklog(10 * *usualBacklog)
	compare(fmt.Sprint(10**usualBacklog, " records"), peakOnceCaughtUp(t, site, site.Run()))

	site = withBacklog(*usualBacklog)
	link := rig.NewLink(t, site.Brokers())
	service := site.Run(link.Flag())
	service.Await("some writes", func() bool { return link.Requests(kmsg.Produce) > 20 })
	release := link.HoldWrites()
	link.AwaitHeartbeats(service, blockedSeconds)
	if site.CaughtUp() {
		t.Fatal("the backlog was gone before the output was blocked")
	}
	release()
	compare(fmt.Sprintf("%d records, output blocked for %d s", *usualBacklog, blockedSeconds), peakOnceCaughtUp(t, site, service))
}

func fill(site *rig.Site, records int) {
	const chunk = 10_000
	site.CreateAll(partitions)
	feed := rig.NewFeed(site.Input, partitions, 1)
	for ; records > 0; records -= chunk {
		site.Produce(feed.Mixed(min(records, chunk))...)
	}
}

// peakOnceCaughtUp gives the kernel's own high-water mark, in MiB, and stops the service.
func peakOnceCaughtUp(t *testing.T, site *rig.Site, service *rig.Service) float64 {
	t.Helper()
	// Each step has its own time limit, so that a slow machine is not taken for a hang.
	for done, total := int64(0), site.Ends(site.Input).Sum(); done < total; {
		before := done
		service.Await("progress", func() bool {
			done = site.Committed(site.Group).Sum()
			return done > before
		})
	}
	peak := megabytes(t, service, "VmHWM") * 1e6 / (1 << 20)
	service.Stop()
	return peak
}

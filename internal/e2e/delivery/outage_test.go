package delivery_test

import (
	"net/http"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/e2e/rig"
)

func wantStatus(t *testing.T, service *rig.Service, path string, want int) {
	t.Helper()
	if got, body := service.Get(path); got != want {
		t.Errorf("%s answers %d, want %d: %s", path, got, want, body)
	}
}

func TestABrokerThatStartsLateAndThenCrashesCostsNoRecord(t *testing.T) {
	own, err := newCluster(rig.OnDisk)
	rig.Must(t, err)
	t.Cleanup(own.Close)
	site := newSiteAt(t, own.Endpoint(rig.Plaintext))
	rig.Must(t, own.Start())
	site.CreateAll(2)
	feed := rig.NewFeed(site.Input, 2, 1)
	site.Produce(feed.Mixed(200)...)
	own.Kill(0)

	early := site.Run("--connect-wait", "10m")
	early.AwaitLog("waiting for Kafka")
	wantStatus(t, early, "/healthz", http.StatusOK)
	wantStatus(t, early, "/readyz", http.StatusServiceUnavailable)
	rig.Must(t, own.Start())
	site.AwaitCaughtUp(early)
	wantStatus(t, early, "/readyz", http.StatusOK)
	early.Stop()

	link := rig.NewLink(t, site.Brokers())
	service := site.Run(link.Flag())
	release := holdAWrite(site, link, service, feed)
	own.Kill(0)
	release()
	service.AwaitLog("publishing to")
	wantStatus(t, service, "/healthz", http.StatusOK)
	rig.Must(t, own.Start())
	site.Produce(feed.Mixed(200)...)
	site.Finish(service)
	rig.Must(t, site.Audit().AtLeastOnce())
}

// holdAWrite sends more input, and returns when the service is waiting for Kafka to take its results.
func holdAWrite(site *rig.Site, link *rig.Link, service *rig.Service, feed *rig.Feed) (release func()) {
	writes := link.Requests(kmsg.Produce)
	release = link.HoldWrites()
	site.Produce(feed.Mixed(500)...)
	service.Await("a write", func() bool { return link.Requests(kmsg.Produce) > writes })
	return release
}

func TestANetworkOutageInMidWriteDropsNothing(t *testing.T) {
	site := newSite(t)
	site.CreateAll(2)
	link, feed := rig.NewLink(t, site.Brokers()), rig.NewFeed(site.Input, 2, 1)
	service := site.Run(link.Flag())
	release := holdAWrite(site, link, service, feed)

	restore := link.Sever()
	release()
	site.Produce(feed.Mixed(500)...)
	service.AwaitLog("publishing to")
	restore()
	site.Finish(service)
	rig.Must(t, site.Audit().AtLeastOnce())
}

func TestBlockedOutputHoldsBackInputAndCommits(t *testing.T) {
	const backlog = 10_000
	site := newSite(t)
	site.CreateAll(1)
	site.Produce(rig.NewFeed(site.Input, 1, 1).Posts(backlog)...)
	link := rig.NewLink(t, site.Brokers())
	release := link.HoldWrites()
	service := site.Run(link.Flag(), "--workers", "1")
	service.Await("a write", func() bool { return link.Requests(kmsg.Produce) > 0 })
	link.AwaitHeartbeats(service, 3)

	if taken := service.Metric("suasion_records_total"); taken >= backlog/2 {
		t.Errorf("%v records were taken while none could be published", taken)
	}
	if committed := site.Committed(site.Group).Sum(); committed != 0 {
		t.Errorf("offset %d was committed with nothing published", committed)
	}
	wantMetric(t, service, backlog, "suasion_lag_records")
	wantStatus(t, service, "/healthz", http.StatusOK)

	release()
	site.Finish(service)
	rig.Must(t, site.Audit().AtLeastOnce())
}

func TestWorkThatMissesTheDrainDeadlineIsDoneByTheNextProcess(t *testing.T) {
	site := newSite(t)
	site.CreateAll(2)
	link := rig.NewLink(t, site.Brokers())
	stuck := site.Run(link.Flag(), "--drain-timeout", "100ms")
	holdAWrite(site, link, stuck, rig.NewFeed(site.Input, 2, 1))
	stuck.Stop()
	stuck.AwaitLog("drain deadline missed")

	site.Finish(site.Run())
	rig.Must(t, site.Audit().ExactlyOnce())
}

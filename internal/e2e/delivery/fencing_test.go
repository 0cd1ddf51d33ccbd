package delivery_test

import (
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/e2e/rig"
)

func TestAfterAnAbandonedWriteTheProcessGoesOnInANewEpoch(t *testing.T) {
	site := newSite(t)
	site.CreateAll(2)
	link, feed := rig.NewLink(t, site.Brokers()), rig.NewFeed(site.Input, 2, 1)
	service := site.Run(link.Flag(), "--drain-timeout", "100ms")
	site.Produce(feed.Mixed(20)...)
	site.AwaitCaughtUp(service)
	release := holdAWrite(site, link, service, feed)

	other := site.Run()
	service.AwaitLog("drain deadline missed")
	other.AwaitJoined()
	release()
	site.Produce(feed.Mixed(100)...)
	site.Finish(service, other)

	rig.Must(t, site.Audit().ExactlyOnce())
	if !slices.ContainsFunc(site.Read(site.Output("spans")), func(r *kgo.Record) bool { return r.ProducerEpoch > 0 }) {
		t.Error("no message has a later epoch")
	}
}

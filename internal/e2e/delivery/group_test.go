package delivery_test

import (
	"syscall"
	"testing"

	"github.com/suasion/suasion/internal/e2e/rig"
)

func TestAStopFinishesWhatWasTakenAndARestartRepeatsNothing(t *testing.T) {
	site := newSite(t)
	site.CreateAll(4)
	feed := rig.NewFeed(site.Input, 4, 1)
	for range 2 {
		link := rig.NewLink(t, site.Brokers())
		service := site.Run(link.Flag())
		release := holdAWrite(site, link, service, feed)
		service.Signal(syscall.SIGTERM)
		service.AwaitLog("draining")
		release()
		service.Succeed()
	}
	site.Finish(site.Run())
	rig.Must(t, site.Audit().ExactlyOnce())
}

func TestMembersJoiningAndLeavingUnderLoadRepeatNothing(t *testing.T) {
	site := newSite(t)
	site.CreateAll(6)
	feed := rig.NewFeed(site.Input, 6, 1)
	feedUntilStable := func(members int) {
		rig.Await(t, "the group to settle", func() bool {
			site.Produce(feed.Mixed(40)...)
			return site.Stable(site.Group, members)
		})
	}

	link := rig.NewLink(t, site.Brokers())
	first := site.Run(link.Flag())
	// The first rebalance is sure to find work in flight, and the others are likely to.
	release := holdAWrite(site, link, first, feed)
	second := site.Run()
	first.AwaitLog("draining")
	release()
	feedUntilStable(2)
	third := site.Run()
	feedUntilStable(3)
	first.Signal(syscall.SIGTERM)
	feedUntilStable(2)
	first.Succeed()
	second.Signal(syscall.SIGTERM)
	feedUntilStable(1)
	second.Succeed()

	site.Finish(third)
	rig.Must(t, site.Audit().ExactlyOnce())
}

func TestReloadingTheModelsInMidStreamRepeatsAndLosesNothing(t *testing.T) {
	site := newSite(t)
	site.CreateAll(2)
	link, feed := rig.NewLink(t, site.Brokers()), rig.NewFeed(site.Input, 2, 1)
	service := site.Run(link.Flag())
	release := holdAWrite(site, link, service, feed)
	service.Signal(syscall.SIGHUP)
	release()
	site.Produce(feed.Mixed(500)...)
	service.AwaitLog("models reloaded")
	site.Produce(feed.Mixed(100)...)
	site.Finish(service)
	rig.Must(t, site.Audit().ExactlyOnce())
}

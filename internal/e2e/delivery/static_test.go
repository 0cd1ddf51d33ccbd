package delivery_test

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/e2e/rig"
)

func TestAStaticMemberRestartsUnnoticedAndOnlyItsTwinFencesIt(t *testing.T) {
	site := newSite(t)
	site.CreateAll(2)
	feed := rig.NewFeed(site.Input, 2, 1)
	link := rig.NewLink(t, site.Brokers())
	steady := site.Run(link.Flag())
	steady.AwaitJoined()
	site.Env = []string{"SUASION_GROUP_INSTANCE_ID=scorer-0"}
	static := site.Run()
	static.AwaitJoined()
	site.Produce(feed.Mixed(100)...)
	site.AwaitCaughtUp(steady, static)
	joins := link.Requests(kmsg.JoinGroup)

	static.Stop()
	site.Produce(feed.Mixed(100)...)
	static = site.Run()
	site.AwaitCaughtUp(steady, static)

	twin := site.Run()
	if code := static.Wait(); code != 1 || !strings.Contains(static.Log(), "group_instance_id of its own") {
		t.Errorf("exit code %d; want 1, and the cause", code)
	}
	site.Produce(feed.Mixed(100)...)
	site.AwaitCaughtUp(steady, twin)
	rig.Must(t, site.Audit().ExactlyOnce())

	// Both get the same instance id from the environment.
	site.Command("redrive").Succeed()
	replay(site, "--from", "earliest", "--job", "beside", "--create-topics").Succeed()
	link.AwaitHeartbeats(steady, 2)
	if rejoins := link.Requests(kmsg.JoinGroup) - joins; rejoins > 0 {
		t.Errorf("the other member joined %d more times", rejoins)
	}
	site.Finish(steady, twin)
}

func TestAStaticLeaderThatRestartsTakesPartitionsAddedMeanwhile(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	site.Finish(site.Run("--group-instance-id=only"))

	_, err := site.Admin.UpdatePartitions(rig.Context(t), 3, site.Input)
	rig.Must(t, err)
	rig.Await(t, "the new partitions", func() bool { return len(site.Ends(site.Input)) == 3 })
	site.Produce(rig.NewFeed(site.Input, 3, 1).Posts(30)...)

	site.Finish(site.Run("--group-instance-id=only"))
	rig.Must(t, site.Audit().ExactlyOnce())
}

//go:build kafka

package chaos_test

import (
	"cmp"
	"context"
	"slices"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/e2e/audit"
	"github.com/suasion/suasion/internal/e2e/rig"
)

// fault breaks something. What strike returns fixes it, once the round's records are sent.
type fault struct {
	name   string
	strike func(r *run, target int) (heal func())
}

var killWhileWritesAreHeld = fault{"SIGKILL with writes held", (*run).holdWritesThenKill}

// faults is in the order of healing, since the later ones wait for a working group.
var faults = []fault{
	{"produce quota", (*run).throttle},
	{"short SIGSTOP", (*run).pause},
	{"connections cut", (*run).cutConnections},
	{"SIGKILL", (*run).kill},
	killWhileWritesAreHeld,
	{"broker killed", (*run).killBroker},
	{"leaders moved", (*run).moveLeaders},
	{"member leaves", (*run).leave},
	{"member joins", (*run).join},
	{"SIGSTOP past the session timeout", (*run).pauseUntilExpelled},
}

func (r *run) kill(target int) func() {
	r.members[target].Kill()
	r.members[target] = r.startMember()
	return func() {}
}

// holdWritesThenKill gives a member time to commit what it could not write, which it must not do.
func (r *run) holdWritesThenKill(target int) func() {
	victim := r.members[target]
	victim.link.HoldWrites()
	return func() {
		// A member commits as often as it sends heartbeats, and once more before it rejoins.
		joins, heartbeats := victim.link.Requests(kmsg.JoinGroup), victim.link.Requests(kmsg.Heartbeat)
		victim.Await("a chance to commit", func() bool {
			return victim.link.Requests(kmsg.Heartbeat) >= heartbeats+2 || victim.link.Requests(kmsg.JoinGroup) > joins
		})
		r.kill(target)
	}
}

func (r *run) pause(target int) func() {
	victim := r.members[target]
	victim.Signal(syscall.SIGSTOP)
	return func() { victim.Signal(syscall.SIGCONT) }
}

// pauseUntilExpelled wakes a member that holds old results and old offsets for partitions that are no longer its own.
func (r *run) pauseUntilExpelled(target int) func() {
	resume := r.pause(target)
	return func() {
		r.AwaitCaughtUp(r.services()...)
		r.wakings = append(r.wakings, waking{from: r.Ends(r.resultTopics()...)})
		resume()
	}
}

// throttle gives all the members far less than they write. The brokers keep a connection muted after the quota is lifted.
func (r *run) throttle(int) func() {
	set := func(change kadm.AlterClientQuotaOp) {
		change.Key = "producer_byte_rate"
		rig.Retry(r.t, "changing the quota", func(ctx context.Context) error {
			altered, err := r.Admin.AlterClientQuotas(ctx, []kadm.AlterClientQuotaEntry{{
				Entity: kadm.ClientQuotaEntity{{Type: "client-id", Name: new("suasion")}}, Ops: []kadm.AlterClientQuotaOp{change},
			}})
			if err != nil {
				return err
			}
			return altered[0].Err
		})
	}
	set(kadm.AlterClientQuotaOp{Value: 2000})
	return func() { set(kadm.AlterClientQuotaOp{Remove: true}) }
}

func (r *run) join(int) func() {
	extra := r.startMember()
	return func() {
		extra.AwaitJoined()
		extra.Stop()
	}
}

func (r *run) leave(target int) func() {
	leaver := r.members[target]
	leaver.Signal(syscall.SIGTERM)
	return func() {
		leaver.Succeed()
		r.members[target] = r.startMember()
	}
}

func (r *run) killBroker(target int) func() {
	cluster.Kill(target)
	return func() { rig.Must(r.t, cluster.Start()) }
}

// cutConnections cuts several times, since a single cut seldom falls between a write and its answer.
func (r *run) cutConnections(target int) func() {
	link, healed := r.members[target].link, make(chan struct{})
	link.Cut()
	go func() {
		for ticks := time.Tick(700 * time.Millisecond); ; {
			select {
			case <-ticks:
				link.Cut()
			case <-healed:
				return
			case <-r.t.Context().Done():
				return
			}
		}
	}()
	return func() { close(healed) }
}

// moveLeaders hands each partition to its next replica, and with the offsets topic the group's coordinator too.
func (r *run) moveLeaders(int) func() {
	topics := append(rig.OutputTopics(r.Prefix), r.Input, audit.OffsetsTopic)
	var before kadm.TopicDetails
	rig.Retry(r.t, "reordering replicas", func(ctx context.Context) (err error) {
		if before, err = r.Admin.ListTopicsWithInternal(ctx, topics...); err != nil {
			return err
		}
		var orders kadm.AlterPartitionAssignmentsReq
		before.EachPartition(func(p kadm.PartitionDetail) {
			next := slices.Index(p.Replicas, p.Leader) + 1
			orders.Assign(p.Topic, p.Partition, slices.Concat(p.Replicas[next:], p.Replicas[:next]))
		})
		answers, err := r.Admin.AlterPartitionAssignments(ctx, orders)
		return cmp.Or(err, answers.Error())
	})
	// Single partitions may refuse, as their new leader may be the broker that is down.
	rig.Retry(r.t, "electing leaders", func(ctx context.Context) error {
		_, err := r.Admin.ElectLeaders(ctx, kadm.ElectPreferredReplica, before.TopicsSet())
		return err
	})
	return func() {
		rig.Await(r.t, "a leader to have moved", func() (moved bool) {
			after, _ := r.Admin.ListTopics(rig.Context(r.t), r.Input)
			after.EachPartition(func(p kadm.PartitionDetail) {
				moved = moved || p.LeaderEpoch > before[p.Topic].Partitions[p.Partition].LeaderEpoch
			})
			return moved
		})
	}
}

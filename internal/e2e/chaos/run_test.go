//go:build kafka

package chaos_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/e2e/audit"
	"github.com/suasion/suasion/internal/e2e/rig"
)

const (
	members    = 3
	partitions = 6

	// A round's records are sent in this many slices at this pace, so that every fault meets work in flight.
	slicesPerRound = 80
	sliceInterval  = 50 * time.Millisecond
)

// member is a service process with a network of its own.
type member struct {
	*rig.Service
	link *rig.Link
}

type run struct {
	*rig.Site
	t       *testing.T
	feed    *rig.Feed
	members [members]member
	results *rig.Tail
	wakings []waking
}

func newRun(t *testing.T, program rig.Program) *run {
	r := &run{Site: rig.NewSite(t, program, cluster.Endpoint(rig.Plaintext)), t: t}
	r.feed = rig.NewFeed(r.Input, partitions, *seed)
	r.Create(partitions, compacted, r.resultTopics()...)
	r.CreateAll(partitions)
	r.results = r.Tail(r.resultTopics()...)
	for i := range r.members {
		r.members[i] = r.startMember()
	}
	r.settle()
	return r
}

func (r *run) startMember() member {
	link := rig.NewLink(r.t, r.Brokers())
	return member{r.Run(link.Flag(), "--connect-wait", "5m"), link}
}

// play spreads the records over the rounds, and audits the result.
func (r *run) play(rounds []round, records int) (audit.Report, audit.History) {
	struck := 0
	for i, round := range rounds {
		started := time.Now()
		r.playRound(round, r.recordsOfRound(share(records, i, len(rounds))))
		struck += len(round)
		r.t.Logf("round %d of %d took %.0f s: %s", i+1, len(rounds), time.Since(started).Seconds(), round)
	}
	r.Finish(r.services()...)

	report := r.audit()
	history, err := audit.Commits(r.Read(audit.OffsetsTopic), r.Group)
	rig.Must(r.t, err)
	r.t.Logf("seed %d, %d faults, %s; %d commits, %d backwards", *seed, struck, report, history.Commits, len(history.Backwards))
	return report, history
}

// recordsOfRound puts the heavy ones where the first strike meets them.
func (r *run) recordsOfRound(count int) []*kgo.Record {
	before := r.feed.Mixed(count / (2 * members))
	heavy := r.feed.Heavy()
	return slices.Concat(before, heavy, r.feed.Mixed(count-len(before)-len(heavy)))
}

// share is the size of one of the near-equal parts of a total.
func share(total, part, parts int) int { return total*(part+1)/parts - total*part/parts }

func (r *run) playRound(strikes round, records []*kgo.Record) {
	var sent kgo.FirstErrPromise
	ctx, pace := rig.Context(r.t), time.NewTicker(sliceInterval)
	defer pace.Stop()

	heals := map[string]func(){}
	for slice, total := 0, len(records); slice < slicesPerRound; slice++ {
		size := share(total, slice, slicesPerRound)
		for _, record := range records[:size] {
			r.Kafka.Produce(ctx, record, sent.Promise())
		}
		records = records[size:]
		<-pace.C
		// The strikes fall in the first half, and the rest is sent while they last.
		if next := len(heals); next < len(strikes) && slice == (next+1)*slicesPerRound/(2*members) {
			s := strikes[next]
			heals[s.fault.name] = s.fault.strike(r, s.target)
		}
	}
	rig.Must(r.t, sent.Err())
	for _, f := range faults {
		if heal, struck := heals[f.name]; struck {
			heal()
		}
	}
	r.settle()
	if last := len(r.wakings) - 1; last >= 0 && r.wakings[last].to == nil {
		r.wakings[last].to = r.Ends(r.resultTopics()...)
	}
}

// settle waits for full health, so that the next round's faults are the only ones.
func (r *run) settle() {
	for _, m := range r.members {
		m.AwaitJoined()
	}
	r.AwaitCaughtUp(r.services()...)
	rig.Await(r.t, "a stable group", func() bool { return r.Stable(r.Group, members) })
	rig.Await(r.t, "every replica to be in sync", r.inSync)
}

func (r *run) inSync() bool {
	ctx, cancel := context.WithTimeout(r.t.Context(), 5*time.Second)
	defer cancel()
	topics, err := r.Admin.ListTopicsWithInternal(ctx)
	for _, topic := range topics {
		for _, partition := range topic.Partitions {
			if len(partition.ISR) < brokers {
				return false
			}
		}
	}
	return err == nil
}

func (r *run) services() (services []*rig.Service) {
	for _, m := range r.members {
		services = append(services, m.Service)
	}
	return services
}

//go:build kafka

package chaos_test

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/e2e/audit"
	"github.com/suasion/suasion/internal/e2e/rig"
)

// compacted topics are cleaned during the run, but late enough for the tail to see every message through an outage.
var compacted = map[string]string{
	"cleanup.policy": "compact", "segment.ms": "15000", "min.compaction.lag.ms": "60000", "min.cleanable.dirty.ratio": "0.01",
}

// waking is the output written by a member that woke after the group had expelled it.
// The others had caught up by then, so nothing else lies between the two ends.
type waking struct{ from, to rig.Offsets }

func (w waking) holds(message audit.Source) bool {
	return message.Offset >= w.from[message.Partition] && message.Offset < w.to[message.Partition]
}

func (r *run) resultTopics() (topics []string) {
	for _, task := range rig.Tasks {
		topics = append(topics, r.Output(task))
	}
	return topics
}

// audit judges the results as they were written, since compaction hides duplicates and earlier versions.
func (r *run) audit() audit.Report {
	output := audit.Output{Answers: audit.ByTask{}, Dead: r.Read(r.Output("dead"))}
	for _, task := range rig.Tasks {
		output.Answers[task] = r.results.Read(r.Output(task))
	}
	return audit.Compare(r.Read(r.Input), output)
}

// requireNoStaleMessage excuses only what a member wrote on waking from a pause past its session.
func (r *run) requireNoStaleMessage(report audit.Report) {
	stale := slices.DeleteFunc(slices.Clone(report.Stale), func(message audit.Source) bool {
		return slices.ContainsFunc(r.wakings, func(w waking) bool { return w.holds(message) })
	})
	if len(stale) > 0 {
		r.t.Errorf("%d ids end in a superseded message, such as that at %s", len(stale), stale[0])
	}
}

func (r *run) requireCompactionKeptTheLatest() {
	removed := 0
	for _, topic := range r.resultTopics() {
		written := r.results.Read(topic)
		var kept []*kgo.Record
		rig.Await(r.t, "compaction", func() bool {
			kept = r.Read(topic)
			return len(kept) < len(written)
		})
		removed += len(written) - len(kept)
		latest := audit.Latest(kept)
		for id, want := range audit.Latest(written) {
			if got := latest[id]; got == nil || got.Offset != want.Offset {
				r.t.Fatalf("%s no longer ends in the message at %s", id, audit.PlaceOf(want))
			}
		}
	}
	r.t.Logf("compaction removed %d messages", removed)
}

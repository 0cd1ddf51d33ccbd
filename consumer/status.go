package consumer

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/suasion/suasion/internal/cluster"
)

// Status is a live view of one Run, for metrics and progress bars. The zero value
// is usable, and every method is safe for concurrent use and returns at once.
type Status struct {
	trackers atomic.Pointer[trackers]
	plan     atomic.Pointer[Plan]
	lost     atomic.Int64
}

// PartitionStatus says how far behind one assigned partition is.
type PartitionStatus struct {
	Partition cluster.Partition
	// LagRecords counts the offsets from the oldest unacknowledged record to
	// the end of the committed log. Gaps and transaction markers among them count too.
	LagRecords int64
	// Oldest is the timestamp of the oldest record fetched and not yet
	// acknowledged, or zero when there is none. Without a usable timestamp it is the time of delivery.
	Oldest time.Time
	// WaitingSince is when fetches began to fail or to stop at an open
	// transaction, or zero while the partition can be read.
	WaitingSince time.Time
}

// Joined reports whether the consumer holds an assignment, even an empty one.
// It is false for a moment during every rebalance.
func (s *Status) Joined() bool { return s.trackers.Load() != nil }

// Partitions describes the assigned partitions, by topic and then by number.
func (s *Status) Partitions() []PartitionStatus {
	assigned := s.trackers.Load()
	if assigned == nil {
		return nil
	}
	var all []PartitionStatus
	for p, t := range *assigned {
		all = append(all, t.status(p))
	}
	slices.SortFunc(all, func(a, b PartitionStatus) int { return a.Partition.Compare(b.Partition) })
	return all
}

// Plan is the progress of all members through Config.Plan, or empty if there is none.
func (s *Status) Plan() Plan {
	if plan := s.plan.Load(); plan != nil {
		return *plan
	}
	return Plan{}
}

// LostOffsets counts the offsets that retention deleted before they were read.
func (s *Status) LostOffsets() int64 { return s.lost.Load() }

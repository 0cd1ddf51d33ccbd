package consumer

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/suasion/suasion/cluster"
)

// logEndInterval is how stale the lag can be while back-pressure blocks fetching.
const logEndInterval = 2 * time.Second

// Status is a live view of one Run. The zero value is usable, and every method
// is safe for concurrent use and returns at once.
type Status struct {
	current atomic.Pointer[ledger]
	lost    atomic.Int64
}

// PartitionStatus says how far behind one assigned partition is.
type PartitionStatus struct {
	Topic     string
	Partition int
	// LagRecords counts the offsets from the oldest unacknowledged record to
	// the end of the committed log. Gaps and transaction markers among them count too.
	LagRecords int64
	// Oldest is the timestamp of the oldest record fetched and not yet
	// acknowledged, or zero when there is none.
	Oldest time.Time
	// WaitingSince is when fetches began to fail or to stop at an open
	// transaction, or zero while the partition can be read.
	WaitingSince time.Time
}

// Joined reports whether the consumer holds an assignment, even an empty one.
// It is false for a moment during every rebalance.
func (s *Status) Joined() bool { return s.current.Load() != nil }

// Partitions describes the assigned partitions, by topic and then by number.
func (s *Status) Partitions() []PartitionStatus {
	if offsets := s.current.Load(); offsets != nil {
		return offsets.status()
	}
	return nil
}

// LostOffsets counts the offsets that retention deleted before they were read.
func (s *Status) LostOffsets() int64 { return s.lost.Load() }

// watchLogEnd keeps a partition's lag current until ctx ends. Outages are left
// for the fetchers to report.
func watchLogEnd(ctx context.Context, c *cluster.Cluster, p partition, offsets *ledger) {
	for sleep(ctx, logEndInterval) {
		if end, err := committedEnd(ctx, c, p); err == nil {
			offsets.noteLogEnd(p, end)
		}
	}
}

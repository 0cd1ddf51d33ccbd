// Package batch cuts waiting rows into batches by token budget and length,
// with a bound on waiting.
package batch

import "time"

// Policy is the planner's settings.
type Policy struct {
	// Tokens is the most that a batch may hold, padding included. A row that is
	// wider runs alone.
	Tokens int
	// MaxWait is how long a row waits for company while a worker is idle.
	MaxWait time.Duration
	// Buckets pads batches to a few shapes. A GPU needs large batches, and is slow
	// on a shape that it has not met. Without it, nothing is padded.
	Buckets bool
}

// Lane describes rows that may share a batch: one model, one width.
type Lane struct {
	Width  int
	Rows   int
	Oldest time.Time
}

// Cut is the planner's decision: run the first Rows rows of a lane or, when
// Rows is 0, ask again at Wake. Wake is zero when no row is waiting.
type Cut struct {
	Lane int
	Rows int
	Wake time.Time
}

// Plan picks, among the lanes that are full or overdue, the one whose first row
// has waited longest. Every row becomes overdue, so none starves.
func Plan(lanes []Lane, policy Policy, now time.Time) Cut {
	var cut Cut
	for i, lane := range lanes {
		if lane.Rows == 0 {
			continue
		}
		capacity := policy.capacity(lane.Width)
		due := lane.Oldest.Add(policy.MaxWait)
		switch {
		case lane.Rows < capacity && now.Before(due):
			if cut.Rows == 0 && (cut.Wake.IsZero() || due.Before(cut.Wake)) {
				cut.Wake = due
			}
		case cut.Rows == 0 || lane.Oldest.Before(lanes[cut.Lane].Oldest):
			cut = Cut{Lane: i, Rows: min(lane.Rows, capacity)}
		}
	}
	return cut
}

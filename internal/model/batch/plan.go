// Package batch cuts waiting rows into batches by token budget and length,
// with a bound on waiting.
package batch

import (
	"slices"
	"time"
)

// widestMixed is as far as ONNX Runtime sums a row's attention in one block, so that padding moves no bit.
const widestMixed = 128

// Policy is the planner's settings.
type Policy struct {
	// Tokens is the most that a batch may hold, padding included. A row that is
	// wider runs alone.
	Tokens int
	// MaxWait is how long a row waits for company while a worker is idle.
	MaxWait time.Duration
	// RunCost is the time of a run however small, in tokens. Rows of other widths
	// join a batch if their padding costs less than their own run would.
	RunCost int
	// Buckets pads batches to a few shapes. A GPU needs large batches, and is slow
	// on a shape that it has not met.
	Buckets bool
}

// Lane describes the waiting rows of one model and one width.
type Lane[Model comparable] struct {
	Model  Model
	Width  int
	Rows   int
	Oldest time.Time
}

// Share is the first Rows rows of a lane.
type Share struct{ Lane, Rows int }

// Cut is the planner's decision: run Shares as one batch of this Width or, when
// there are none, ask again at Wake. Wake is zero when no row is waiting.
type Cut struct {
	Shares []Share
	Width  int
	Wake   time.Time
}

// Plan starts a batch with the lane whose first row has waited longest, among
// those that are full or overdue. Every row becomes overdue, so none starves.
func Plan[Model comparable](lanes []Lane[Model], policy Policy, now time.Time) Cut {
	var first Share
	var wake time.Time
	for i, lane := range lanes {
		if lane.Rows == 0 {
			continue
		}
		capacity := policy.capacity(lane.Width)
		due := lane.Oldest.Add(policy.MaxWait)
		switch {
		case lane.Rows < capacity && now.Before(due):
			if wake.IsZero() || due.Before(wake) {
				wake = due
			}
		case first.Rows == 0 || lane.Oldest.Before(lanes[first.Lane].Oldest):
			first = Share{i, min(lane.Rows, capacity)}
		}
	}
	if first.Rows == 0 {
		return Cut{Wake: wake}
	}

	var cut Cut
	for next, rows := first, 0; next.Rows > 0; next = companions(lanes, policy, cut, rows) {
		cut.Shares, cut.Width, rows = append(cut.Shares, next), max(cut.Width, lanes[next.Lane].Width), rows+next.Rows
	}
	return cut
}

// companions finds the rows that would add the least padding each, among those that are worth theirs.
func companions[Model comparable](lanes []Lane[Model], policy Policy, cut Cut, rows int) (best Share) {
	least := 0
	for i, lane := range lanes {
		width := max(cut.Width, lane.Width)
		joining := min(lane.Rows, policy.capacity(width)-rows)
		if joining <= 0 || width > widestMixed || lane.Model != lanes[cut.Shares[0].Lane].Model ||
			slices.ContainsFunc(cut.Shares, func(s Share) bool { return s.Lane == i }) {
			continue
		}
		padding := rows*(width-cut.Width) + joining*(width-lane.Width)
		saved := policy.RunCost * joining / min(lane.Rows, policy.capacity(lane.Width))
		if padding < saved && (best.Rows == 0 || padding*best.Rows < least*joining) {
			best, least = Share{i, joining}, padding
		}
	}
	return best
}

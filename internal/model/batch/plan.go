// Package batch cuts waiting sequences into batches by token budget and length,
// with a bound on waiting.
package batch

import (
	"slices"
	"time"
)

// widestMixed is as far as ONNX Runtime sums a sequence's attention in one block, so
// that results are bit-identical with and without padding.
const widestMixed = 128

// Policy is the planner's settings.
type Policy struct {
	// Tokens is the most that a batch may hold, padding included. A sequence that is
	// wider runs alone.
	Tokens int
	// MaxWait is how long a sequence waits for a fuller batch while a worker is idle.
	MaxWait time.Duration
	// RunCost is the time of a run however small, in tokens. Sequences of other widths
	// join a batch if their padding costs less than their own run would.
	RunCost int
	// FixedShapes pads batches to a few shapes. A GPU needs large batches, and is slow
	// on a shape that it has not met.
	FixedShapes bool
	// Packed is set by ForPacked.
	Packed bool
}

// Bucket is a length bucket: the waiting sequences of one model and one width.
type Bucket[Model comparable] struct {
	Model     Model
	Width     int
	Sequences int
	Oldest    time.Time
	// Turn is that of the first sequence. See Flow.
	Turn int64
}

// Part is the first Sequences sequences of a bucket.
type Part struct{ Bucket, Sequences int }

// Cut is the planner's decision: run Parts as one batch of this Width or, when
// there are none, ask again at Wake. Wake is zero when no sequence is waiting.
type Cut struct {
	Parts []Part
	Width int
	Wake  time.Time
}

// Plan starts a batch with the bucket whose first sequence has the earliest turn, among
// those that are full or overdue. Every sequence becomes overdue, so none starves.
func Plan[Model comparable](buckets []Bucket[Model], policy Policy, now time.Time) Cut {
	var first Part
	var wake time.Time
	for i, bucket := range buckets {
		if bucket.Sequences == 0 {
			continue
		}
		capacity := policy.Capacity(bucket.Width)
		due := bucket.Oldest.Add(policy.MaxWait)
		switch {
		case bucket.Sequences < capacity && now.Before(due):
			if wake.IsZero() || due.Before(wake) {
				wake = due
			}
		case first.Sequences == 0 || bucket.Turn < buckets[first.Bucket].Turn:
			first = Part{i, min(bucket.Sequences, capacity)}
		}
	}
	if first.Sequences == 0 {
		return Cut{Wake: wake}
	}

	var cut Cut
	for next, sequences := first, 0; next.Sequences > 0; next = nextPart(buckets, policy, cut, sequences) {
		cut.Parts, cut.Width, sequences = append(cut.Parts, next), max(cut.Width, buckets[next.Bucket].Width), sequences+next.Sequences
	}
	return cut
}

// nextPart finds the sequences that would add the least padding each, among those that are worth theirs.
func nextPart[Model comparable](buckets []Bucket[Model], policy Policy, cut Cut, sequences int) (best Part) {
	least := 0
	for i, bucket := range buckets {
		width := max(cut.Width, bucket.Width)
		joining := min(bucket.Sequences, policy.Capacity(width)-sequences)
		if joining <= 0 || width > widestMixed || bucket.Model != buckets[cut.Parts[0].Bucket].Model ||
			slices.ContainsFunc(cut.Parts, func(s Part) bool { return s.Bucket == i }) {
			continue
		}
		padding := sequences*(width-cut.Width) + joining*(width-bucket.Width)
		saved := policy.RunCost * joining / min(bucket.Sequences, policy.Capacity(bucket.Width))
		if padding < saved && (best.Sequences == 0 || padding*best.Sequences < least*joining) {
			best, least = Part{i, joining}, padding
		}
	}
	return best
}

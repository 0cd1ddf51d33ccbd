package batch

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Batch is sequences for one model, none longer than Width.
type Batch[Model comparable, Sequence any] struct {
	Model     Model
	Width     int
	Sequences []Sequence
}

// Queue holds sequences until a worker is free, and cuts a batch only then, when the
// most is known. It is safe for concurrent use, and leaves it to its callers to
// bound what they put.
type Queue[Model comparable, Sequence any] struct {
	changed chan struct{}

	mu      sync.Mutex
	policy  Policy
	buckets []Bucket[Model]
	held    []heldSequences[Sequence] // parallel to buckets
}

type heldSequences[Sequence any] struct {
	sequences []Sequence
	arrivals  []time.Time
}

// NewQueue returns an empty queue.
func NewQueue[Model comparable, Sequence any](policy Policy) *Queue[Model, Sequence] {
	return &Queue[Model, Sequence]{policy: policy, changed: make(chan struct{}, 1)}
}

// Put adds a sequence of the given length. It never blocks.
func (q *Queue[Model, Sequence]) Put(model Model, tokens int, sequence Sequence) {
	q.mu.Lock()
	defer q.mu.Unlock()
	width := q.policy.Width(tokens)
	i := 0
	for i < len(q.buckets) && (q.buckets[i].Width != width || q.buckets[i].Model != model) {
		i++
	}
	if i == len(q.buckets) {
		q.buckets = append(q.buckets, Bucket[Model]{Model: model, Width: width})
		q.held = append(q.held, heldSequences[Sequence]{})
	}
	held := &q.held[i]
	held.sequences, held.arrivals = append(held.sequences, sequence), append(held.arrivals, time.Now())
	q.buckets[i].Sequences, q.buckets[i].Oldest = len(held.sequences), held.arrivals[0]
	q.signal()
}

// Policy gives the policy in force.
func (q *Queue[Model, Sequence]) Policy() Policy {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.policy
}

// SetPolicy applies to the batches that are not yet cut.
func (q *Queue[Model, Sequence]) SetPolicy(policy Policy) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.policy = policy
}

// Shrink keeps later batches to half of one that did not fit in memory. A small
// one is no guide, since a larger one beside it may have held the memory.
func (q *Queue[Model, Sequence]) Shrink(failed Shape) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if 2*failed.Sequences*failed.Width > q.policy.Tokens {
		q.policy.Tokens = min(q.policy.Tokens, halve(failed.Sequences)*failed.Width)
	}
}

// Take blocks until the planner cuts a batch or ctx ends.
func (q *Queue[Model, Sequence]) Take(ctx context.Context) (Batch[Model, Sequence], error) {
	for ctx.Err() == nil {
		batch, wake := q.cut()
		if len(batch.Sequences) > 0 {
			q.signal() // another idle worker takes over the sequences and the timer
			return batch, nil
		}
		var due <-chan time.Time
		if !wake.IsZero() {
			due = time.After(time.Until(wake))
		}
		select {
		case <-q.changed:
		case <-due:
		case <-ctx.Done():
		}
	}
	return Batch[Model, Sequence]{}, ctx.Err()
}

func (q *Queue[Model, Sequence]) cut() (Batch[Model, Sequence], time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	cut := Plan(q.buckets, q.policy, time.Now())
	batch := Batch[Model, Sequence]{Width: cut.Width}
	for _, part := range cut.Parts {
		bucket, held := &q.buckets[part.Bucket], &q.held[part.Bucket]
		batch.Model, batch.Sequences = bucket.Model, append(batch.Sequences, held.sequences[:part.Sequences]...)
		clear(held.sequences[:part.Sequences])
		held.sequences, held.arrivals = held.sequences[part.Sequences:], held.arrivals[part.Sequences:]
		if bucket.Sequences = len(held.sequences); bucket.Sequences > 0 {
			bucket.Oldest = held.arrivals[0]
		}
	}
	q.buckets = slices.DeleteFunc(q.buckets, func(bucket Bucket[Model]) bool { return bucket.Sequences == 0 })
	q.held = slices.DeleteFunc(q.held, func(held heldSequences[Sequence]) bool { return len(held.sequences) == 0 })
	return batch, cut.Wake
}

func (q *Queue[Model, Sequence]) signal() {
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

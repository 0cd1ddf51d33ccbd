package batch

import (
	"context"
	"runtime"
	"slices"
	"sort"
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
	held    [][]waiting[Sequence] // parallel to buckets, each in the order of its turns
	served  int64                 // the latest turn that has started a batch
}

// Flow is one source of sequences, such as a partition. Its own run in their order, and flows
// share the workers by their tokens, as in self-clocked fair queueing. So a short post waits
// for a batch or two, however much another flow has queued. The zero value is ready.
type Flow struct{ lastTurn int64 }

type waiting[Sequence any] struct {
	sequence Sequence
	arrival  time.Time
	turn     int64
}

// NewQueue returns an empty queue.
func NewQueue[Model comparable, Sequence any](policy Policy) *Queue[Model, Sequence] {
	return &Queue[Model, Sequence]{policy: policy, changed: make(chan struct{}, 1)}
}

// Put adds a sequence of the given length. It never blocks.
func (q *Queue[Model, Sequence]) Put(flow *Flow, model Model, tokens int, sequence Sequence) {
	q.mu.Lock()
	defer q.mu.Unlock()
	width, now := q.policy.Width(tokens), time.Now()
	i := 0
	for i < len(q.buckets) && (q.buckets[i].Width != width || q.buckets[i].Model != model) {
		i++
	}
	if i == len(q.buckets) {
		q.buckets = append(q.buckets, Bucket[Model]{Model: model, Width: width, Oldest: now})
		q.held = append(q.held, nil)
	}
	flow.lastTurn = max(flow.lastTurn, q.served) + int64(tokens)
	place := sort.Search(len(q.held[i]), func(j int) bool { return q.held[i][j].turn > flow.lastTurn })
	q.held[i] = slices.Insert(q.held[i], place, waiting[Sequence]{sequence, now, flow.lastTurn})
	q.buckets[i].Sequences, q.buckets[i].Turn = len(q.held[i]), q.held[i][0].turn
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
		// A worker that has just been woken would run ahead of those who are about to put more, and take a batch of one.
		runtime.Gosched()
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
	if len(cut.Parts) > 0 {
		first := q.buckets[cut.Parts[0].Bucket]
		batch.Model, q.served = first.Model, max(q.served, first.Turn)
	}
	for _, part := range cut.Parts {
		taken, left := q.held[part.Bucket][:part.Sequences], q.held[part.Bucket][part.Sequences:]
		for _, w := range taken {
			batch.Sequences = append(batch.Sequences, w.sequence)
		}
		clear(taken)
		bucket := &q.buckets[part.Bucket]
		if q.held[part.Bucket], bucket.Sequences = left, len(left); len(left) > 0 {
			oldest := slices.MinFunc(left, func(a, b waiting[Sequence]) int { return a.arrival.Compare(b.arrival) })
			bucket.Oldest, bucket.Turn = oldest.arrival, left[0].turn
		}
	}
	q.buckets = slices.DeleteFunc(q.buckets, func(bucket Bucket[Model]) bool { return bucket.Sequences == 0 })
	q.held = slices.DeleteFunc(q.held, func(held []waiting[Sequence]) bool { return len(held) == 0 })
	return batch, cut.Wake
}

func (q *Queue[Model, Sequence]) signal() {
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

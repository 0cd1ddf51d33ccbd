package batch

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Batch is rows for one model, none longer than Width.
type Batch[Model comparable, Row any] struct {
	Model Model
	Width int
	Rows  []Row
}

// Queue holds rows until a worker is free, and cuts a batch only then, when the
// most is known. It is safe for concurrent use, and leaves it to its callers to
// bound what they put.
type Queue[Model comparable, Row any] struct {
	changed chan struct{}

	mu     sync.Mutex
	policy Policy
	lanes  []Lane[Model]
	held   []heldRows[Row] // parallel to lanes
}

type heldRows[Row any] struct {
	rows     []Row
	arrivals []time.Time
}

// NewQueue returns an empty queue.
func NewQueue[Model comparable, Row any](policy Policy) *Queue[Model, Row] {
	return &Queue[Model, Row]{policy: policy, changed: make(chan struct{}, 1)}
}

// Put adds a row of the given length. It never blocks.
func (q *Queue[Model, Row]) Put(model Model, tokens int, row Row) {
	q.mu.Lock()
	defer q.mu.Unlock()
	width := q.policy.Width(tokens)
	i := 0
	for i < len(q.lanes) && (q.lanes[i].Width != width || q.lanes[i].Model != model) {
		i++
	}
	if i == len(q.lanes) {
		q.lanes = append(q.lanes, Lane[Model]{Model: model, Width: width})
		q.held = append(q.held, heldRows[Row]{})
	}
	held := &q.held[i]
	held.rows, held.arrivals = append(held.rows, row), append(held.arrivals, time.Now())
	q.lanes[i].Rows, q.lanes[i].Oldest = len(held.rows), held.arrivals[0]
	q.signal()
}

// Policy gives the policy in force.
func (q *Queue[Model, Row]) Policy() Policy {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.policy
}

// SetPolicy applies to the batches that are not yet cut.
func (q *Queue[Model, Row]) SetPolicy(policy Policy) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.policy = policy
}

// Shrink keeps later batches to half of one that did not fit in memory. A small
// one is no guide, since a larger one beside it may have held the memory.
func (q *Queue[Model, Row]) Shrink(failed Shape) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if 2*failed.Rows*failed.Width > q.policy.Tokens {
		q.policy.Tokens = min(q.policy.Tokens, halve(failed.Rows)*failed.Width)
	}
}

// Take blocks until the planner cuts a batch or ctx ends.
func (q *Queue[Model, Row]) Take(ctx context.Context) (Batch[Model, Row], error) {
	for ctx.Err() == nil {
		batch, wake := q.cut()
		if len(batch.Rows) > 0 {
			q.signal() // another idle worker takes over the rows and the timer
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
	return Batch[Model, Row]{}, ctx.Err()
}

func (q *Queue[Model, Row]) cut() (Batch[Model, Row], time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	cut := Plan(q.lanes, q.policy, time.Now())
	batch := Batch[Model, Row]{Width: cut.Width}
	for _, share := range cut.Shares {
		lane, held := &q.lanes[share.Lane], &q.held[share.Lane]
		batch.Model, batch.Rows = lane.Model, append(batch.Rows, held.rows[:share.Rows]...)
		clear(held.rows[:share.Rows])
		held.rows, held.arrivals = held.rows[share.Rows:], held.arrivals[share.Rows:]
		if lane.Rows = len(held.rows); lane.Rows > 0 {
			lane.Oldest = held.arrivals[0]
		}
	}
	q.lanes = slices.DeleteFunc(q.lanes, func(lane Lane[Model]) bool { return lane.Rows == 0 })
	q.held = slices.DeleteFunc(q.held, func(held heldRows[Row]) bool { return len(held.rows) == 0 })
	return batch, cut.Wake
}

func (q *Queue[Model, Row]) signal() {
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

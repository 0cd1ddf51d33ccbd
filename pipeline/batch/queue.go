package batch

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Batch is rows of one width for one model.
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
	lanes  []Lane
	held   []heldRows[Model, Row] // parallel to lanes
}

type heldRows[Model comparable, Row any] struct {
	model    Model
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
	for i < len(q.lanes) && (q.lanes[i].Width != width || q.held[i].model != model) {
		i++
	}
	if i == len(q.lanes) {
		q.lanes = append(q.lanes, Lane{Width: width})
		q.held = append(q.held, heldRows[Model, Row]{model: model})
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
	if cut.Rows == 0 {
		return Batch[Model, Row]{}, cut.Wake
	}
	lane, held := &q.lanes[cut.Lane], &q.held[cut.Lane]
	rows := slices.Clone(held.rows[:cut.Rows])
	clear(held.rows[:cut.Rows])
	held.rows, held.arrivals = held.rows[cut.Rows:], held.arrivals[cut.Rows:]
	batch := Batch[Model, Row]{held.model, lane.Width, rows}
	if lane.Rows = len(held.rows); lane.Rows > 0 {
		lane.Oldest = held.arrivals[0]
	} else {
		q.lanes, q.held = slices.Delete(q.lanes, cut.Lane, cut.Lane+1), slices.Delete(q.held, cut.Lane, cut.Lane+1)
	}
	return batch, time.Time{}
}

func (q *Queue[Model, Row]) signal() {
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

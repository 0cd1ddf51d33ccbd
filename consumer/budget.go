package consumer

import (
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/suasion/suasion/consumer/internal/decode"
)

const (
	// budgetBytes is shared by all partitions, for fetched bytes, decompressors and decoded records.
	budgetBytes = 64 << 20
	// allowanceBytes is each partition's own, so that small batches never wait for large ones.
	allowanceBytes = fetchBytes + decode.SmallBatchBytes + 2*chunkBytes
	// unackedBytes of large records may be with the handler, which would otherwise hold some for every partition.
	unackedBytes = 64 << 20
)

var errNoRoom = errors.New("the memory budget is used up")

// budget bounds the memory of reading. It cannot deadlock, because a partition
// waits for it only while it holds nothing.
type budget struct {
	free    *semaphore.Weighted
	waiting atomic.Int32
	// unacked is the size of the large records that the handler has taken and not acknowledged.
	unacked atomic.Int64
}

func (b *budget) handlerIsFull() bool { return b.unacked.Load() >= unackedBytes }

func newBudget() *budget { return &budget{free: semaphore.NewWeighted(budgetBytes)} }

// lease is one partition's part of the budget. Its methods take all the bytes that the partition needs.
type lease struct {
	budget *budget
	held   int64
}

// beyondAllowance is the whole budget for whatever needs more, which is then read alone.
func beyondAllowance(bytes int) int64 { return int64(min(max(0, bytes-allowanceBytes), budgetBytes)) }

// await waits its turn for an empty lease.
func (l *lease) await(ctx context.Context, bytes int) error {
	if l.grow(bytes) {
		return nil
	}
	l.budget.waiting.Add(1)
	defer l.budget.waiting.Add(-1)
	if err := l.budget.free.Acquire(ctx, beyondAllowance(bytes)); err != nil {
		return err
	}
	l.held = beyondAllowance(bytes)
	return nil
}

// grow reports whether the lease covers bytes. It neither waits nor passes those who do.
func (l *lease) grow(bytes int) bool {
	if more := beyondAllowance(bytes) - l.held; more > 0 {
		if !l.budget.free.TryAcquire(more) {
			return false
		}
		l.held += more
	}
	return true
}

func (l *lease) shrink(bytes int) {
	if spare := l.held - beyondAllowance(bytes); spare > 0 {
		l.budget.free.Release(spare)
		l.held -= spare
	}
}

func (l *lease) wantedByOthers() bool { return l.held > 0 && l.budget.waiting.Load() > 0 }

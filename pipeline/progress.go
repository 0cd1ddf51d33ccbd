package pipeline

import (
	"sync"
	"time"
)

// progress tells a stuck pipeline from an idle one. Kafka cannot: the group's
// heartbeats go on while a worker hangs.
type progress struct {
	mu sync.Mutex
	// records counts those between admission and their result.
	records int
	// moved is when a record or a batch last finished, or work last arrived at an idle pipeline.
	moved time.Time
	// batchStarts shows one stuck worker while the others go on. It is zero for an idle one.
	batchStarts []time.Time
}

func (p *progress) startRecord() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.records++; p.records == 1 {
		p.moved = time.Now()
	}
}

func (p *progress) finishRecord() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.records, p.moved = p.records-1, time.Now()
}

func (p *progress) startBatch(worker int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.batchStarts[worker] = time.Now()
}

func (p *progress) finishBatch(worker int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.batchStarts[worker], p.moved = time.Time{}, time.Now()
}

func (p *progress) stalled() (longest time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.records > 0 {
		longest = time.Since(p.moved)
	}
	for _, start := range p.batchStarts {
		if !start.IsZero() {
			longest = max(longest, time.Since(start))
		}
	}
	return longest
}

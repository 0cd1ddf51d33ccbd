package inference

import (
	"sync"
	"time"
)

// progress tells a stuck engine from an idle one. Kafka cannot: the group's
// heartbeats go on while a worker hangs.
type progress struct {
	mu sync.Mutex
	// posts counts those between Acquire and Release.
	posts int
	// moved is when a post or a batch last finished, or work last arrived at an idle engine.
	moved time.Time
	// batchStarts shows one stuck worker while the others go on. It is zero for an idle one.
	batchStarts []time.Time
}

func (p *progress) startPost() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.posts++; p.posts == 1 {
		p.moved = time.Now()
	}
}

func (p *progress) finishPost() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.posts, p.moved = p.posts-1, time.Now()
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
	if p.posts > 0 {
		longest = time.Since(p.moved)
	}
	for _, start := range p.batchStarts {
		if !start.IsZero() {
			longest = max(longest, time.Since(start))
		}
	}
	return longest
}

package producer

import (
	"sync"
	"time"
)

// Stats is a snapshot of a producer's work since it was made.
type Stats struct {
	// DeadLetters counts those that Kafka has acknowledged.
	DeadLetters int64
	// RefusedResults counts the dead letters whose record was scored, but
	// whose message the broker would not take.
	RefusedResults int64
	// Throttled adds up the pauses that brokers have asked for.
	Throttled time.Duration
	// WritingSince is when the outstanding write began, retries included, or
	// zero when there is none.
	WritingSince time.Time
}

// Stats is safe to call while Publish runs.
func (p *Producer) Stats() Stats {
	p.stats.mu.Lock()
	defer p.stats.mu.Unlock()
	return p.stats.current
}

type sharedStats struct {
	mu      sync.Mutex
	current Stats
}

func (s *sharedStats) update(change func(*Stats)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.current)
}

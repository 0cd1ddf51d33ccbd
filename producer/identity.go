package producer

import (
	"context"
	"math"
	"sync"

	"github.com/suasion/suasion/internal/cluster"
)

// identity is a producer id and its epoch. A partition takes one identity's
// batches only in sequence, ignores a repeat, and refuses an epoch older than
// the newest that it has seen.
type identity struct {
	id    int64
	epoch int16
}

// position is where a batch starts in an identity's sequence for a partition.
type position struct {
	identity
	sequence int32
}

// sequencer numbers batches. It outlives a call of Publish, so that the next call
// fences what the last one abandoned. It is safe for concurrent use.
type sequencer struct {
	mu      sync.Mutex
	current *identity
	next    map[cluster.Partition]position
}

// position gives the place of a partition's next batch. The first call asks Kafka for an id.
func (s *sequencer) position(ctx context.Context, c *cluster.Cluster, p cluster.Partition) (position, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		id, epoch, err := c.NewProducerID(ctx)
		if err != nil {
			return position{}, err
		}
		s.current, s.next = &identity{id, epoch}, map[cluster.Partition]position{}
	}
	if next, ok := s.next[p]; ok && next.identity == *s.current {
		return next, nil
	}
	return position{identity: *s.current}, nil
}

// advance notes that a partition has taken a batch. Sequences wrap to zero.
func (s *sequencer) advance(p cluster.Partition, from position, records int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	from.sequence = (from.sequence + int32(records)) & math.MaxInt32
	s.next[p] = from
}

// fence moves on from an identity to its next epoch, as a producer without
// transactions may do by itself. When the epochs are used up it takes a new id.
func (s *sequencer) fence(old identity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && *s.current == old {
		if s.current.epoch++; s.current.epoch == math.MaxInt16 {
			s.current = nil
		}
	}
}

// forget gives up an id that the cluster no longer accepts.
func (s *sequencer) forget(old identity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && s.current.id == old.id {
		s.current = nil
	}
}

package replay

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	// maxUnsettled bounds the records that wait for their check, and so what a kill repeats.
	maxUnsettled = 1 << 15
	// maxRepairs is far more races than one id can lose in a row.
	maxRepairs = 20
)

// unsettled is a record that the consumer must not yet take for finished.
type unsettled struct {
	window  *window
	ids     []string
	leftOut bool
	ack     func()
}

// settler acknowledges one generation's records, each when the output is seen to end in no
// superseded message for its ids. What is written after that is its own writer's to check.
//
// Records that were left out are checked too. That is how a resumed run mends
// what a killed one wrote and could not check.
type settler struct {
	*guard
	// room has a place for each record from begin to its acknowledgement, so a send to finished never blocks.
	room     chan struct{}
	finished chan unsettled

	// mu is held during a repair, which must not race with this process's own write for the id.
	mu sync.Mutex
	// writing counts the records of each id that have begun and are not yet in a round.
	writing map[string]int
}

func newSettler(g *guard) *settler {
	return &settler{guard: g, room: make(chan struct{}, maxUnsettled), finished: make(chan unsettled, maxUnsettled), writing: map[string]int{}}
}

func (s *settler) begin(ctx context.Context, u unsettled) error {
	if err := send(ctx, s.room, struct{}{}); err != nil {
		return err
	}
	s.count(u.ids, 1)
	return nil
}

func (s *settler) count(ids []string, change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		if s.writing[id] += change; s.writing[id] == 0 {
			delete(s.writing, id)
		}
	}
}

// run settles the finished records in rounds, until their channel is closed.
func (s *settler) run(ctx context.Context) error {
	return each(ctx, s.finished, func(first unsettled) error {
		time.Sleep(pollInterval)
		round, ids := []unsettled{first}, map[*window]map[string]bool{}
		for range len(s.finished) {
			round = append(round, <-s.finished)
		}
		for _, u := range round {
			s.count(u.ids, -1)
			if ids[u.window] == nil {
				ids[u.window] = map[string]bool{}
			}
			for _, id := range u.ids {
				ids[u.window][id] = true
			}
		}
		for w := range ids {
			if err := s.settle(ctx, w, ids[w]); err != nil {
				return err
			}
		}
		for _, u := range round {
			if u.leftOut {
				s.superseded.Add(1)
			}
			u.ack()
			<-s.room
		}
		return nil
	})
}

// settle checks and repairs until nothing is stale, as a repair can lose a race too.
func (s *settler) settle(ctx context.Context, w *window, ids map[string]bool) error {
	tried := map[string]version{}
	for attempt := 0; len(ids) > 0; attempt++ {
		if err := w.catchUp(ctx); err != nil {
			return err
		}
		if err := s.repairStale(ctx, w, ids, tried, attempt == maxRepairs); err != nil {
			return err
		}
	}
	return nil
}

// repairStale leaves in ids only those that it has repaired.
func (s *settler) repairStale(ctx context.Context, w *window, ids map[string]bool, tried map[string]version, giveUp bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var repairs []*repair
	for id := range ids {
		e := w.lookUp(keyOf(id))
		// A record that is still being written will check the id in its own round.
		if e.stale == 0 || s.writing[id] > 0 {
			delete(ids, id)
			continue
		}
		if giveUp {
			return fmt.Errorf("the result of %s is not the last for its id after %d tries: the output refuses it, or another program keeps replacing it",
				e.latest.source().Place(), maxRepairs)
		}
		repairs = append(repairs, &repair{id: id, entry: e, refused: tried[id].is(e.latest) && e.stale&^e.answered != 0})
		tried[id] = e.latest
	}
	return w.repair(ctx, repairs)
}

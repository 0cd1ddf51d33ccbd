package consumer

import (
	"context"
	"slices"

	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
)

// assignment is the partitions that this process holds for one generation.
type assignment struct {
	// offsets has each partition's committed offset, which is negative if it has none.
	offsets map[cluster.Partition]int64
	member  groupMember
	// revoked is closed when the group rebalances, and when owned ends.
	revoked <-chan struct{}
	// owned ends when the partitions may already be another member's, and
	// lose ends it. From then on nothing more may be published.
	owned context.Context
	lose  func(error)
}

// awaitRevocation returns when the partitions must be given up, or ctx has ended.
func (a assignment) awaitRevocation(ctx context.Context) error {
	select {
	case <-a.revoked:
	case <-ctx.Done():
	}
	return nil
}

// partitionsByTopic lists the partitions' numbers for the log.
func (a assignment) partitionsByTopic() map[string][]int {
	numbers := map[string][]int{}
	for p := range a.offsets {
		numbers[p.Topic] = append(numbers[p.Topic], p.ID)
	}
	for _, ids := range numbers {
		slices.Sort(ids)
	}
	return numbers
}

// assigner gives out one assignment after another. Nobody else gets an
// assignment's partitions until next or leave is called.
type assigner interface {
	// next gives up the previous assignment and waits for a new one.
	next(ctx context.Context) (assignment, error)
	leave()
}

func (c *consumer) newAssigner() assigner {
	if c.Group == "" {
		return standalone{c.Plan}
	}
	if c.Plan != nil {
		c.log.Info("joining the group; a member that was killed holds it up until its session times out",
			zap.Duration("session_timeout", sessionTimeout))
	}
	return c.newMembership()
}

// standalone assigns all of a plan's partitions to a process that has no group.
type standalone struct{ plan *Plan }

func (s standalone) next(context.Context) (assignment, error) {
	offsets := map[cluster.Partition]int64{}
	for _, r := range s.plan.Ranges {
		offsets[r.Partition] = noOffset
	}
	return assignment{offsets: offsets, owned: context.Background()}, nil
}

func (standalone) leave() {}

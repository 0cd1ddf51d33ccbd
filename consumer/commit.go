package consumer

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
)

const (
	// commitInterval is about how much finished work a crash repeats.
	commitInterval = 250 * time.Millisecond
	// maxStop leaves a second of the 30 that the docs ask for.
	maxStop = 29 * time.Second
)

// debt is a generation's finished work that it could not commit. A commit that got no
// answer may land at any time, and would undo a later one. Kafka refuses it only in
// another generation, so the member forces one and commits there.
type debt struct {
	member  groupMember
	offsets map[cluster.Partition]int64
}

// skip moves the ranges past the finished work. A member that was expelled
// meanwhile takes the group's word, as an operator may have reset the offsets.
func (d *debt) skip(ranges []Range, member groupMember) {
	if d != nil && d.member.id == member.id {
		for i, r := range ranges {
			if finished, ok := d.offsets[r.Partition]; ok {
				ranges[i].Next = max(r.Next, finished)
			}
		}
	}
}

// committer decides when one generation's offsets are committed.
type committer struct {
	// coordinator is nil without a group, and then nothing is committed.
	coordinator *coordinator
	trackers    trackers
	lose        func(error)
	// metadata goes with each commit of a saved plan.
	metadata  map[cluster.Partition]string
	committed map[cluster.Partition]int64
	// unanswered says that no more may be sent. See debt.
	unanswered bool
	log        *zap.Logger
}

func (g *generation) newCommitter() *committer {
	c := &committer{trackers: g.trackers, lose: g.assignment.lose, log: g.log}
	if g.Group != "" {
		c.coordinator = &coordinator{cluster: g.cluster, group: g.Group, member: g.assignment.member}
	}
	if g.Plan != nil && g.Plan.Saved {
		c.metadata = g.Plan.metadata()
	}
	return c
}

// periodically commits until working ends or a commit gets no answer. One on its way
// is interrupted only when committing ends, so that the final one can follow it on
// the same connection. It returns only a permanent failure.
func (c *committer) periodically(working, committing context.Context) error {
	for !c.unanswered && sleep(working, commitInterval) {
		err := cluster.Retry(working, c.log, "committing offsets", func() error {
			err := c.commit(committing)
			if isExpulsion(err) {
				c.lose(err)
			}
			return err
		})
		if err != nil {
			return unlessStopped(working, err)
		}
	}
	return nil
}

// finally commits for the last time, however long the coordinator takes to come
// back, as whoever gets the partitions next would repeat the work. It too
// returns only a permanent failure: any other costs duplicates, not records.
func (c *committer) finally(committing context.Context) (*debt, error) {
	err := throughOutages(committing, c.log, "committing offsets", func() error { return c.commit(committing) })
	if c.unanswered {
		return &debt{c.coordinator.member, c.trackers.committable()}, nil
	}
	return nil, unlessOnlyRepeats(c.log, err)
}

// unlessOnlyRepeats logs and drops a failure of the final commit that needs no person.
func unlessOnlyRepeats(log *zap.Logger, err error) error {
	if err == nil || cluster.IsPermanent(err) {
		return err
	}
	log.Warn("the final commit failed; records since the last one will be read again", zap.Error(err))
	return nil
}

// commit sends the offsets that Kafka is not known to have.
func (c *committer) commit(ctx context.Context) error {
	if c.coordinator == nil || c.unanswered {
		return nil
	}
	current := c.trackers.committable()
	changed := map[cluster.Partition]commit{}
	for p, offset := range current {
		if old, ok := c.committed[p]; !ok || old != offset {
			changed[p] = commit{offset, c.metadata[p]}
		}
	}
	err := c.coordinator.commit(ctx, changed)
	if errors.Is(err, errUnanswered) && !cluster.IsPermanent(err) {
		c.log.Warn("joining the group again before the next commit", zap.Error(err))
		c.unanswered = true
		return nil
	}
	if err == nil {
		c.committed = current
	}
	return err
}

func (c *committer) close() {
	if c.coordinator != nil {
		c.coordinator.close()
	}
}

package consumer

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
)

// commitInterval is about how much finished work a crash repeats.
const commitInterval = 250 * time.Millisecond

// committer decides when one generation's offsets are committed.
type committer struct {
	// coordinator is nil without a group, and then nothing is committed.
	coordinator *coordinator
	trackers    trackers
	lose        func(error)
	// metadata goes with each commit of a saved plan.
	metadata  map[cluster.Partition]string
	committed map[cluster.Partition]int64
	log       *zap.Logger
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

// periodically commits until working ends. A commit on its way is interrupted only
// when committing ends, so that the final one can follow it on the same
// connection. It returns only a permanent failure.
func (c *committer) periodically(working, committing context.Context) error {
	for sleep(working, commitInterval) {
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
func (c *committer) finally(committing context.Context) error {
	err := throughOutages(committing, c.log, "committing offsets", func() error { return c.commit(committing) })
	if cluster.IsPermanent(err) {
		return err
	}
	if err != nil {
		c.log.Warn("the final commit failed; records since the last one will be read again", zap.Error(err))
	}
	return nil
}

// commit sends the offsets that Kafka is not known to have.
func (c *committer) commit(ctx context.Context) error {
	if c.coordinator == nil {
		return nil
	}
	current := c.trackers.committable()
	changed := map[cluster.Partition]commit{}
	for p, offset := range current {
		if old, ok := c.committed[p]; !ok || old != offset {
			changed[p] = commit{offset, c.metadata[p]}
		}
	}
	if err := c.coordinator.commit(ctx, changed); err != nil {
		return err
	}
	c.committed = current
	return nil
}

func (c *committer) close() {
	if c.coordinator != nil {
		c.coordinator.close()
	}
}

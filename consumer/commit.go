package consumer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
)

const (
	commitInterval = time.Second
	// The last commit gets a few tries, since losing it repeats finished work.
	finalCommitAttempts = 3
	finalCommitPause    = 200 * time.Millisecond
)

// committer decides when one generation's offsets are committed.
type committer struct {
	// coordinator is nil without a group, and then nothing is committed.
	coordinator *coordinator
	trackers    trackers
	// metadata goes with each commit of a saved plan.
	metadata  map[cluster.Partition]string
	committed map[cluster.Partition]int64
	log       *zap.Logger
}

func (g *generation) newCommitter() *committer {
	c := &committer{trackers: g.trackers, log: g.log}
	if g.Group != "" {
		c.coordinator = &coordinator{cluster: g.cluster, group: g.Group, member: g.assignment.member}
	}
	if g.Plan != nil && g.Plan.Saved {
		c.metadata = g.Plan.metadata()
	}
	return c
}

// periodically commits until ctx ends, or until a commit gets no response and the
// generation must end. It returns only a permanent failure.
func (c *committer) periodically(ctx context.Context) error {
	for sleep(ctx, commitInterval) {
		// A commit is not interrupted, as the final one must follow it on the same connection.
		err := cluster.Retry(ctx, c.log, "committing offsets", func() error {
			err := c.commit(time.Now().Add(groupTimeout))
			if errors.Is(err, errNoResponse) {
				return cluster.Permanent(err)
			}
			return err
		})
		if errors.Is(err, errNoResponse) {
			c.log.Warn("a commit failed; joining the group again", zap.Error(err))
			return nil
		}
		if err != nil {
			return unlessStopped(ctx, err)
		}
	}
	return nil
}

// finally commits for the last time. It too returns only a permanent failure:
// any other costs duplicates, not records, and must not hold up a stop.
func (c *committer) finally(deadline time.Time) error {
	err := c.commit(deadline)
	for attempt := 1; attempt < finalCommitAttempts && worthRetrying(err) && time.Now().Before(deadline); attempt++ {
		time.Sleep(finalCommitPause)
		err = c.commit(deadline)
	}
	if cluster.IsPermanent(err) {
		return fmt.Errorf("committing offsets: %w", err)
	}
	if err != nil {
		c.log.Warn("the final commit failed; records since the last one will be read again", zap.Error(err))
	}
	return nil
}

// worthRetrying is true of a broker's temporary error, and of a failure to connect.
func worthRetrying(err error) bool {
	if code, ok := errors.AsType[kafka.Error](err); ok {
		return code.Temporary()
	}
	return err != nil && !errors.Is(err, errNoResponse)
}

// commit sends the offsets that Kafka is not known to have.
func (c *committer) commit(deadline time.Time) error {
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
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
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

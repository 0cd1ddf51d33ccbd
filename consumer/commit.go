package consumer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"

	"github.com/suasion/suasion/cluster"
)

const (
	commitInterval = time.Second
	// The last commit gets a few tries, since losing it repeats finished work.
	finalCommitAttempts = 3
	finalCommitPause    = 200 * time.Millisecond
)

// committer stores the ledger's offsets, one commit at a time.
type committer struct {
	store   func(map[partition]int64) error
	offsets *ledger
	log     *zap.Logger
}

// periodically commits until ctx ends. It returns only a permanent failure.
func (c *committer) periodically(ctx context.Context) error {
	for sleep(ctx, commitInterval) {
		if err := cluster.Retry(ctx, c.log, "committing offsets", c.commit); err != nil {
			return unlessStopped(ctx, err)
		}
	}
	return nil
}

// finally commits for the last time. It too returns only a permanent failure:
// any other costs repeats, not records, and must not hold up a stop.
func (c *committer) finally() error {
	err := c.commit()
	for attempt := 1; attempt < finalCommitAttempts && brokerSaysRetry(err); attempt++ {
		time.Sleep(finalCommitPause)
		err = c.commit()
	}
	if cluster.IsPermanent(err) {
		return fmt.Errorf("committing offsets: %w", err)
	}
	if err != nil {
		c.log.Warn("the final commit failed; records since the last one will be read again", zap.Error(err))
	}
	return nil
}

// brokerSaysRetry is false for network errors, which end the generation's connection for good.
func brokerSaysRetry(err error) bool {
	code, ok := errors.AsType[kafka.Error](err)
	return ok && code.Temporary()
}

func (c *committer) commit() error { return c.store(c.offsets.committable()) }

// storeChanges commits over the generation's own connection, so that an older
// commit cannot overtake a newer one. The broker refuses them once the
// partitions belong to another member.
func (a assignment) storeChanges() func(map[partition]int64) error {
	var stored map[partition]int64
	return func(current map[partition]int64) error {
		changed := map[string]map[int]int64{}
		for p, offset := range current {
			if old, ok := stored[p]; ok && old == offset {
				continue
			}
			if changed[p.topic] == nil {
				changed[p.topic] = map[int]int64{}
			}
			changed[p.topic][p.id] = offset
		}
		if err := a.CommitOffsets(changed); err != nil {
			return err
		}
		stored = current
		return nil
	}
}

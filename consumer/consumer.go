// Package consumer reads committed records as a member of a Kafka consumer
// group, and commits an offset only when every record before it is acknowledged.
//
// kafka-go's ConsumerGroup does the joining. Its Reader is not used, because it
// delivers aborted records, panics on empty batches, cannot tell a tombstone
// from an empty value, and passes over lost offsets in silence.
//
// From the outside in: membership.go joins and leaves; generation.go runs the
// handler over one assignment; partition.go fetches; decode.go picks the records
// out of an answer; tracker.go, ledger.go and commit.go turn acknowledgements
// into stored offsets.
//
// RunPlan reads fixed ranges the same way and then returns: ranges.go finds
// their offsets, plan.go keeps them in a group, and bounded.go watches for the end.
package consumer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/cluster"
	"github.com/suasion/suasion/record"
)

const (
	// DefaultDrainTimeout applies when Config gives none.
	DefaultDrainTimeout = 20 * time.Second
	// MaxDrainTimeout leaves time to commit before the group, which gets no
	// heartbeats during a rebalance, gives this member up.
	MaxDrainTimeout = sessionTimeout - 5*time.Second
)

// Config says what to read, and as which group.
type Config struct {
	Topics []string
	// Group starts at the earliest offset wherever it has committed none.
	Group string
	// DrainTimeout is how long the handler has to finish on a stop or a
	// rebalance. A short one repeats more work; a long one delays the group.
	DrainTimeout time.Duration
	// Status, if set, is kept current while Run runs.
	Status *Status
}

func (c Config) validate() error {
	switch {
	case len(c.Topics) == 0:
		return errors.New("no input topic was given")
	case c.Group == "":
		return errors.New("no consumer group was given")
	}
	return c.validateDrain()
}

func (c Config) validateDrain() error {
	if c.DrainTimeout < 0 || c.DrainTimeout > MaxDrainTimeout {
		return fmt.Errorf("drain timeout %s is not between 0s and %s, which the group's %s session timeout allows",
			c.DrainTimeout, MaxDrainTimeout, sessionTimeout)
	}
	return nil
}

func (c Config) withDefaults() Config {
	if c.DrainTimeout == 0 {
		c.DrainTimeout = DefaultDrainTimeout
	}
	if c.Status == nil {
		c.Status = new(Status)
	}
	c.Topics = slices.Compact(slices.Sorted(slices.Values(c.Topics)))
	return c
}

// Handler processes one generation: the records of all assigned partitions, each
// partition in offset order. It calls Source.Ack on every record that it has
// finished, from any goroutine and in any order.
//
// On a stop or a rebalance records is closed, and the handler should finish what
// it took and return nil. Its ctx is cancelled only at the drain deadline; it
// must then return soon, with nil or an error that wraps ctx's. Whatever it has
// not acknowledged is delivered again.
type Handler func(ctx context.Context, records <-chan record.Record) error

// Run consumes until ctx is cancelled; it then drains, commits, leaves the group
// and returns nil. It calls handle once per generation, never twice at a time.
// Outages are logged and retried. It returns an error when handle does, or when
// Kafka reports something that retrying cannot mend, such as a missing topic.
func Run(ctx context.Context, c *cluster.Cluster, cfg Config, log *zap.Logger, handle Handler) error {
	if err := cfg.validate(); err != nil {
		return err
	}
	return runInGroup(ctx, c, cfg.withDefaults(), log, handle, func(_ context.Context, a assignment) (share, error) {
		return share{positions: a.positions(), revoked: a.revoked, store: a.storeChanges()}, nil
	})
}

// runInGroup runs one generation after another. shareOf says what to do with each assignment.
func runInGroup(ctx context.Context, c *cluster.Cluster, cfg Config, log *zap.Logger, handle Handler,
	shareOf func(context.Context, assignment) (share, error),
) error {
	log = log.With(zap.String("group", cfg.Group))

	// The check comes first because joining asks the broker to create a
	// mistyped topic, or else gives an empty assignment and no error.
	topics, err := watchTopics(ctx, c, cfg.Topics, log)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	member, err := join(c, cfg, log)
	if err != nil {
		return err
	}
	defer member.leave()

	for ctx.Err() == nil {
		assignment, err := member.next(ctx)
		if err != nil {
			return unlessStopped(ctx, err)
		}
		log.Info("joined the group", zap.Int32("generation", assignment.ID), zap.Any("partitions", assignment.partitions()))
		work, err := shareOf(ctx, assignment)
		if err != nil {
			return unlessStopped(ctx, err)
		}
		g := generation{cluster: c, share: work, topics: topics, drainTimeout: cfg.DrainTimeout, status: cfg.Status, log: log}
		if err := g.run(ctx, handle); err != nil {
			return err
		}
	}
	return nil
}

// unlessStopped drops an error that only says that ctx has ended.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

type partition struct {
	topic string
	id    int
}

func (p partition) String() string { return fmt.Sprintf("%s/%d", p.topic, p.id) }

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

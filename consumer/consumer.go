// Package consumer reads committed records from Kafka, and commits an offset
// only when every record before it is acknowledged.
//
// The live service, replay and redrive all call Run, and differ only in their
// ranges: the live service's have no end, and the others' come from a Plan.
//
// kafka-go gives the protocol. Its Reader is not used, because it
// delivers aborted records, panics on empty batches, cannot tell a tombstone
// from an empty value, and skips lost offsets without saying so.
//
// From the outside in: join.go and membership.go keep a place in the group; generation.go
// runs the handler over one assignment; reader.go and deliver.go turn a range into
// records, within the memory of budget.go; fetcher.go, broker.go and fetch.go fetch
// for them; tracker.go turns acknowledgements into offsets, and
// commit.go commits them. For a Plan, ranges.go looks up the offsets, saved.go
// keeps them in a group, and progress.go finds out when they are finished.
package consumer

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

// Handler processes one generation. It gets a channel for each assigned partition,
// in offset order, and one that it leaves unread holds up no other. It is not called
// for an empty assignment. It calls Source.Ack on every record that it has
// finished, from any goroutine and in any order. Without a Plan, large records
// wait while it has 64 MiB of them unacknowledged.
//
// On a stop or a rebalance the channels are closed, and the handler should finish
// what it took and return nil. Its ctx is cancelled at the drain deadline, or when
// the partitions may have gone to another member. It must then publish no more and
// return soon, with nil or an error that wraps ctx's. Whatever it has not
// acknowledged is delivered again.
type Handler func(ctx context.Context, partitions []<-chan record.Record) error

// Run consumes until ctx is cancelled, or until cfg.Plan is finished by this
// process or another. It then drains, commits, leaves the group and returns nil.
// It calls handle once per generation, never twice at a time.
//
// Outages are logged and retried. It returns an error when handle does, or when
// Kafka reports something that retrying cannot fix, such as a missing topic.
func Run(ctx context.Context, kafka *cluster.Cluster, cfg Config, log *zap.Logger, handle Handler) error {
	if err := cfg.validate(); err != nil {
		return err
	}
	if cfg.Group != "" {
		log = log.With(zap.String("group", cfg.Group))
	}
	c := &consumer{Config: cfg.withDefaults(), cluster: kafka, limiter: cfg.limiter(), log: log}
	c.reportProgress()
	if c.finished() {
		return nil
	}

	// The check comes first because joining with a mistyped topic would
	// rebalance the group for nothing.
	var err error
	if c.topics, err = watchTopics(ctx, kafka, c.Topics, log); err != nil {
		return unlessStopped(ctx, err)
	}
	member := c.newAssigner()
	defer member.leave()

	stopping, beginStop := context.WithCancel(ctx)
	defer beginStop()
	committing, stopCommitting := endAfter(stopping, min(c.DrainTimeout+groupTimeout, maxStop-leaveTimeout))
	defer stopCommitting()
	c.committing, c.beginStop = committing, beginStop

	for ctx.Err() == nil && !c.finished() {
		g, err := c.nextGeneration(ctx, member)
		if err == nil {
			err = g.run(ctx, handle)
		} else {
			err = unlessStopped(ctx, err)
		}
		if err != nil {
			return err
		}
	}
	return c.payDebt(member)
}

// payDebt joins once more, only to commit, if the last generation could not.
func (c *consumer) payDebt(member assigner) error {
	for c.debt != nil {
		g, err := c.nextGeneration(c.committing, member)
		if err != nil {
			return unlessOnlyRepeats(c.log, err)
		}
		c.advancePlan(g.trackers.committable())
		commits := g.newCommitter()
		c.debt, err = commits.finally(c.committing)
		if commits.close(); err != nil {
			return err
		}
	}
	return nil
}

// consumer is what lasts from one generation to the next.
type consumer struct {
	Config
	cluster *cluster.Cluster
	topics  *topicWatch
	// limiter, if set, paces the records of all partitions together.
	limiter *rate.Limiter
	log     *zap.Logger

	// committing ends some time after beginStop, as only a process that stops gives up on its last commit.
	committing context.Context
	beginStop  func()
	debt       *debt
}

func (c *consumer) finished() bool { return c.Plan != nil && c.Plan.Done() }

// rangesOf says what to read in each assigned partition.
func (c *consumer) rangesOf(ctx context.Context, assigned assignment) ([]Range, error) {
	var ranges []Range
	if c.Plan == nil {
		for p, committed := range assigned.offsets {
			ranges = append(ranges, Range{Partition: p, Start: committed, Next: committed, End: unbounded})
		}
		return ranges, nil
	}

	if err := c.reloadPlan(ctx); err != nil {
		return nil, err
	}
	// Finished ranges are included, in case their last commit failed.
	for _, r := range c.Plan.Ranges {
		if _, ours := assigned.offsets[r.Partition]; ours {
			ranges = append(ranges, r)
		}
	}
	return ranges, nil
}

// unlessStopped drops an error that only says that ctx has ended.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

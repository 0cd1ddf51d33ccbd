package consumer

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/suasion/suasion/cluster"
	"github.com/suasion/suasion/record"
)

var errHandlerQuit = errors.New("the record handler returned before its input was closed")

// share is what one generation reads, and where it keeps its place.
type share struct {
	// positions is negative where reading starts at the earliest offset.
	positions map[partition]int64
	// ends is nil when the partitions are followed for good.
	ends map[partition]int64
	// limiter, if set, paces the records of all partitions together.
	limiter *rate.Limiter
	// revoked ends when the partitions must be given up.
	revoked context.Context
	store   func(offsets map[partition]int64) error
}

// generation is the work on one assignment. Nothing carries over to the next,
// so a late acknowledgement cannot move a newer generation's offsets.
type generation struct {
	cluster      *cluster.Cluster
	share        share
	topics       *topicWatch
	drainTimeout time.Duration
	status       *Status
	log          *zap.Logger
}

// run fetches until there is a reason to stop, lets the handler drain, and commits.
func (g generation) run(ctx context.Context, handle Handler) error {
	fetching, stopFetching := context.WithCancel(ctx)
	defer stopFetching()
	defer context.AfterFunc(g.share.revoked, stopFetching)()

	offsets := newLedger(g.share.positions)
	g.status.current.Store(offsets)
	defer g.status.current.Store(nil)
	commits := &committer{store: g.share.store, offsets: offsets, log: g.log}
	// Unbuffered, so that a drain covers only what the handler chose to take.
	records := make(chan record.Record)
	handling, doneHandling := context.WithCancel(context.Background())

	var background errgroup.Group
	background.Go(func() error {
		defer close(records)
		defer stopFetching()
		return g.fetch(fetching, offsets, records)
	})
	background.Go(func() error {
		defer stopFetching()
		return commits.periodically(handling)
	})

	handlerErr := g.handleUntilDeadline(ctx, fetching, func(ctx context.Context) error {
		return handle(ctx, records)
	})
	stopFetching()
	doneHandling()
	backgroundErr := background.Wait()
	return cmp.Or(handlerErr, backgroundErr, commits.finally())
}

// fetch reads every assigned partition until ctx ends, one of them fails for
// good, or the topics change so that the group must rebalance.
func (g generation) fetch(ctx context.Context, offsets *ledger, records chan<- record.Record) error {
	ctx, rebalance := context.WithCancel(ctx)
	defer rebalance()
	readers, ctx := errgroup.WithContext(ctx)

	for p, position := range g.share.positions {
		end, bounded := g.share.ends[p]
		if !bounded {
			end = endless
			readers.Go(func() error {
				watchLogEnd(ctx, g.cluster, p, offsets)
				return nil
			})
		}
		reader := &partitionReader{
			cluster: g.cluster, partition: p, position: position, end: end,
			limiter: g.share.limiter, offsets: offsets, status: g.status, log: g.log,
		}
		readers.Go(func() error { return unlessStopped(ctx, reader.run(ctx, records)) })
	}
	readers.Go(func() error {
		defer rebalance()
		return g.topics.awaitChange(ctx)
	})
	return readers.Wait()
}

// handleUntilDeadline gives handle a context that outlives fetching by the drain timeout.
func (g generation) handleUntilDeadline(ctx, fetching context.Context, handle func(context.Context) error) error {
	working, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	finished := make(chan error, 1)
	go func() { finished <- handle(working) }()

	select {
	case err := <-finished:
		if err == nil && fetching.Err() == nil {
			return errHandlerQuit
		}
		return err
	case <-fetching.Done():
		if !errors.Is(context.Cause(ctx), errPlanDone) {
			g.log.Info("fetching stopped; draining", zap.Bool("shutdown", ctx.Err() != nil))
		}
	}

	select {
	case err := <-finished:
		return err
	case <-time.After(g.drainTimeout):
		g.log.Warn("drain deadline missed; unfinished records stay uncommitted and will be read again",
			zap.Duration("drain_timeout", g.drainTimeout))
		abandon()
		return unlessStopped(working, <-finished)
	}
}

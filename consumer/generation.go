package consumer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/cluster"
	"github.com/suasion/suasion/record"
)

var errHandlerQuit = errors.New("the record handler returned before its input was closed")

// generation is the work on one assignment. Nothing carries over to the next,
// so a late acknowledgement cannot move a newer generation's offsets.
type generation struct {
	cluster      *cluster.Cluster
	assignment   assignment
	topics       *topicWatch
	drainTimeout time.Duration
	status       *Status
	log          *zap.Logger
}

// run fetches until there is a reason to stop, lets the handler drain, and commits.
func (g generation) run(ctx context.Context, handle Handler) error {
	fetching, stopFetching := context.WithCancel(ctx)
	defer stopFetching()
	defer context.AfterFunc(g.assignment.revoked, stopFetching)()

	offsets := newLedger(g.assignment.positions())
	g.status.current.Store(offsets)
	defer g.status.current.Store(nil)
	commits := &committer{generation: g.assignment.Generation, offsets: offsets, log: g.log}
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
		return handle(ctx, records, offsets.ack)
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

	assigned := map[string][]int{}
	for p, position := range g.assignment.positions() {
		assigned[p.topic] = append(assigned[p.topic], p.id)
		slices.Sort(assigned[p.topic])
		reader := &partitionReader{cluster: g.cluster, partition: p, position: position, offsets: offsets, status: g.status, log: g.log}
		readers.Go(func() error { return unlessStopped(ctx, reader.run(ctx, records)) })
		readers.Go(func() error {
			watchLogEnd(ctx, g.cluster, p, offsets)
			return nil
		})
	}
	g.log.Info("joined the group", zap.Int32("generation", g.assignment.ID), zap.Any("partitions", assigned))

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
		g.log.Info("fetching stopped; draining", zap.Bool("shutdown", ctx.Err() != nil))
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

package consumer

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/pipeline/record"
)

var (
	errHandlerQuit = errors.New("the record handler returned before its input was closed")
	errPlanDone    = errors.New("every range is finished")
)

// generation is the work on one assignment. Its trackers end with it, so a late
// acknowledgement cannot move a newer generation's offsets.
type generation struct {
	*consumer
	assignment assignment
	ranges     []Range
	trackers   trackers
}

// nextGeneration waits for an assignment. The generation takes over the last one's debt.
func (c *consumer) nextGeneration(ctx context.Context, member assigner) (*generation, error) {
	assigned, err := member.next(ctx)
	if err != nil {
		return nil, err
	}
	ranges, err := c.rangesOf(ctx, assigned)
	if err != nil {
		return nil, err
	}
	c.debt.skip(ranges, assigned.member)
	return &generation{consumer: c, assignment: assigned, ranges: ranges, trackers: newTrackers(ranges)}, nil
}

// run fetches until there is a reason to stop, lets the handler drain, and commits.
func (g *generation) run(ctx context.Context, handle Handler) error {
	g.Status.trackers.Store(&g.trackers)
	commits := g.newCommitter()
	defer commits.close()

	// fetching ends at the first reason to stop, and working when the drain is over.
	fetching, stopFetching := context.WithCancelCause(ctx)
	working, stopWorking := context.WithCancel(g.assignment.owned)
	records, partitions := make([]chan record.Record, len(g.ranges)), make([]<-chan record.Record, len(g.ranges))
	for i := range records {
		// Unbuffered, so that a drain covers only what the handler chose to take.
		records[i] = make(chan record.Record)
		partitions[i] = records[i]
	}

	// A task that returns, with or without an error, is a reason to stop.
	var tasks errgroup.Group
	start := func(task func() error) {
		tasks.Go(func() error {
			defer stopFetching(nil)
			return task()
		})
	}
	start(func() error {
		for _, out := range records {
			defer close(out)
		}
		defer stopFetching(nil) // before the handler sees a channel close
		return g.fetch(fetching, records)
	})
	start(func() error { return g.assignment.awaitRevocation(fetching) })
	start(func() error { return g.topics.awaitChange(fetching) })
	start(func() error { return commits.periodically(working, g.committing) })
	start(func() error {
		<-fetching.Done()
		g.awaitDrain(working, context.Cause(fetching), ctx.Err() != nil)
		stopWorking()
		return nil
	})
	if g.Plan != nil {
		start(func() error {
			if g.awaitPlanDone(fetching) {
				stopFetching(errPlanDone)
			}
			return nil
		})
	}

	var handlerErr error
	if len(partitions) == 0 {
		<-fetching.Done()
	} else {
		handlerErr = handle(working, partitions)
	}
	if handlerErr == nil && fetching.Err() == nil && working.Err() == nil {
		handlerErr = errHandlerQuit
	}
	handlerErr = unlessStopped(working, handlerErr)
	stopFetching(errHandlerQuit)
	stopWorking()
	if cause := context.Cause(g.assignment.owned); cause != nil {
		g.log.Warn("the partitions may be another member's by now; unfinished work was dropped and will be read again", zap.Error(cause))
		if errors.Is(handlerErr, cause) { // as net/http reports a cancellation
			handlerErr = nil
		}
	}
	taskErr := tasks.Wait()
	g.Status.trackers.Store(nil)

	g.advancePlan(g.trackers.committable())
	if handlerErr != nil || taskErr != nil || g.finished() {
		g.beginStop()
	}
	var commitErr error
	g.debt, commitErr = commits.finally(g.committing)
	return cmp.Or(handlerErr, taskErr, commitErr)
}

// endAfter returns a context that ends some time after ctx does.
func endAfter(ctx context.Context, delay time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() {
		sleep(later, delay)
		cancel()
	})
	return later, cancel
}

// awaitDrain returns when the handler has finished, or has had DrainTimeout to do so.
func (g *generation) awaitDrain(working context.Context, cause error, shutdown bool) {
	if !errors.Is(cause, errPlanDone) && !errors.Is(cause, errHandlerQuit) && g.assignment.owned.Err() == nil {
		g.log.Info("fetching stopped; draining", zap.Bool("shutdown", shutdown))
	}
	if sleep(working, g.DrainTimeout) {
		g.log.Warn("drain deadline missed; unfinished records stay uncommitted and will be read again",
			zap.Duration("drain_timeout", g.DrainTimeout))
	}
}

// fetch reads every range side by side. It returns when ctx ends or a reader
// fails permanently, but not when the ranges end: other members may still be working.
func (g *generation) fetch(ctx context.Context, records []chan record.Record) error {
	readers, ctx := errgroup.WithContext(ctx)
	fetcher := newFetcher(ctx, g.cluster, g.Rack)
	defer fetcher.close()
	for i, r := range g.ranges {
		reader := g.newReader(fetcher, r, g.trackers[r.Partition], records[i])
		readers.Go(func() error { return unlessStopped(ctx, reader.run(ctx)) })
		if r.End == unbounded {
			readers.Go(func() error {
				reader.watchLogEnd(ctx)
				return nil
			})
		}
	}
	<-ctx.Done()
	return readers.Wait()
}

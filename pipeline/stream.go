package pipeline

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/pipeline/record"
)

// flight is a record between its admission and its turn to leave.
type flight struct {
	weight int64
	// done is closed once result or err is set.
	done   chan struct{}
	result record.Result
	err    error
	// next gives the stream's following record, or is closed after the last.
	next chan *flight
}

// Stream sends one result for each record, in input order, and closes results.
// It returns nil once records is closed and all results are taken. It takes no
// more records while results is blocked. An error means that ctx ended, that Close was
// called, or that a model or the schema registry failed as a whole; a bad record is a Failed result.
//
// Streams that run side by side share batches, and one bound on the work in flight.
// They take turns, so a heavy record or a backlog holds up only its own stream.
func (p *Pipeline) Stream(ctx context.Context, records <-chan record.Record, results chan<- record.Result) error {
	defer close(results)
	group, ctx := errgroup.WithContext(ctx)
	window, first := p.admission.newWindow(), make(chan *flight, 1)
	defer window.close()
	var working sync.WaitGroup
	defer working.Wait()

	group.Go(func() error {
		var flow batch.Flow
		for last := first; ; {
			if err := window.awaitRoom(ctx); err != nil {
				return err
			}
			r, open, err := receive(ctx, records)
			if !open {
				close(last)
				return err
			}
			f, work, err := p.start(ctx, &flow, r)
			if err != nil {
				return err
			}
			window.hold(f.weight)
			p.runners.run(&working, work)
			last <- f
			last = f.next
		}
	})

	group.Go(func() error {
		for next := first; ; {
			f, open, err := receive(ctx, next)
			if !open {
				return err
			}
			if _, _, err := receive(ctx, f.done); err != nil {
				return err
			}
			if f.err != nil {
				return f.err
			}
			select {
			case results <- f.result:
				window.free(f.weight)
				p.observer.Ended(f.result.Outcome, f.result.Cause)
			case <-ctx.Done():
				return ctx.Err()
			}
			next = f.next
		}
	})
	return group.Wait()
}

// start extracts a record's post and waits for its admission. The caller must run work, which does the other stages.
func (p *Pipeline) start(ctx context.Context, flow *batch.Flow, r record.Record) (_ *flight, work func(), _ error) {
	in, err := p.extract(ctx, p.records, r)
	if err != nil {
		return nil, nil, err
	}
	weight := weigh(in.post)
	f := &flight{weight: weight + int64(r.Memory()/heldBytesPerWeight), done: make(chan struct{}), next: make(chan *flight, 1)}
	release, err := p.admission.admit(ctx, weight)
	if err != nil {
		return nil, nil, err
	}
	// Acquired here, in order, so that no record gets older models than the one before it.
	models, err := p.engine.Acquire()
	if err != nil {
		release()
		return nil, nil, err
	}
	return f, func() {
		defer release()
		defer p.engine.Release(models)
		f.result, f.err = p.process(ctx, flow, models, in)
		close(f.done)
	}, nil
}

func receive[T any](ctx context.Context, from <-chan T) (value T, open bool, err error) {
	select {
	case value, open = <-from:
		return value, open, nil
	case <-ctx.Done():
		return value, false, ctx.Err()
	}
}

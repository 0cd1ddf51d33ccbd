package pipeline

import (
	"context"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/pipeline/internal/extract"
	"github.com/suasion/suasion/pipeline/record"
)

const (
	// Each worker may have this many bytes of text in flight, or these for each
	// token of a batch if that is more. It is enough to fill batches of every
	// width, and little enough to finish within seconds at a stop.
	inFlightPerWorker, inFlightPerToken = 64 << 10, 32
	// leastWeight bounds the number of tiny records in flight.
	leastWeight = 128
)

func inFlightBytes(config inference.Config) int64 {
	return int64(config.Workers * max(inFlightPerWorker, inFlightPerToken*config.Batch.Tokens))
}

// flight is a record between its admission and its turn to leave.
type flight struct {
	weight int64
	done   chan record.Result
}

// Stream sends one result for each record, in input order, and closes results.
// It returns nil once records is closed and all results are taken. It takes no
// more records while results is blocked. An error means that ctx ended, that Close was
// called, or that a model or the schema registry failed as a whole; a bad record is a Failed result.
func (p *Pipeline) Stream(ctx context.Context, records <-chan record.Record, results chan<- record.Result) error {
	defer close(results)
	group, ctx := errgroup.WithContext(ctx)
	room := semaphore.NewWeighted(p.capacity)
	inOrder := make(chan flight, p.capacity/leastWeight)

	group.Go(func() error {
		defer close(inOrder)
		for {
			r, open, err := receive(ctx, records)
			if !open {
				return err
			}
			in, err := p.extract(ctx, p.records, r)
			if err != nil {
				return err
			}
			f := flight{min(p.capacity, weigh(r, in.post)), make(chan record.Result, 1)}
			if err := room.Acquire(ctx, f.weight); err != nil {
				return err
			}
			// Acquired here, in order, so that no record gets older models than the one before it.
			models, err := p.engine.Acquire()
			if err != nil {
				return err
			}
			inOrder <- f // room holds fewer flights than the channel does
			group.Go(func() error {
				defer p.engine.Release(models)
				result, err := p.process(ctx, models, in)
				if err == nil {
					f.done <- result
				}
				return err
			})
		}
	})

	group.Go(func() error {
		for f := range inOrder {
			result, _, err := receive(ctx, f.done)
			if err != nil {
				return err
			}
			select {
			case results <- result:
				room.Release(f.weight)
				p.observer.Ended(result.Outcome, result.Cause)
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	return group.Wait()
}

// weigh estimates a record's work, and charges a little for the bytes that are only held.
func weigh(r record.Record, post extract.Post) int64 {
	weight := len(post.Text) + r.Size()/16
	if post.Previous != nil {
		weight += len(post.Text) + len(*post.Previous)
	}
	if c := post.Clarification; c != nil {
		weight += c.Bytes() * len(c.Fillers)
	}
	return int64(max(weight, leastWeight))
}

func receive[T any](ctx context.Context, from <-chan T) (value T, open bool, err error) {
	select {
	case value, open = <-from:
		return value, open, nil
	case <-ctx.Done():
		return value, false, ctx.Err()
	}
}

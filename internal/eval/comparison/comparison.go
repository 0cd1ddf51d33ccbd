// Package comparison runs the same records through two sets of models, A and B,
// and keeps the counts of what changed and the most changed posts. Its memory
// does not grow with the number of records.
package comparison

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// The indexes of the two sides, in every pair.
const (
	A = iota
	B
)

// maxWaiting is more records than B's stream takes at once, so that it alone sets the pace.
const maxWaiting = 1 << 13

// Side is one set of models, with its settings.
type Side struct {
	// Name is how the user named the models.
	Name    string
	Options pipeline.Options
}

// Comparison is safe for concurrent use.
type Comparison struct {
	pipelines [2]*pipeline.Pipeline
	dryRun    *pipeline.DryRun

	mu        sync.Mutex
	figures   Figures
	shortlist *shortlist
}

// Open loads the tasks that both sides serve, and no others. The caller must call Close.
func Open(sides [2]Side) (_ *Comparison, err error) {
	c := &Comparison{shortlist: newShortlist()}
	if c.figures, err = match(&sides); err != nil {
		return nil, err
	}
	if c.dryRun, err = pipeline.NewDryRun(sides[A].Options); err != nil {
		return nil, err
	}
	for i, side := range sides {
		if c.pipelines[i], err = pipeline.Open(side.Options); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", side.Name, err), c.Close())
		}
		for k, t := range c.pipelines[i].Tasks() {
			c.figures.Tasks[k].Models[i] = t.Model
		}
	}
	return c, nil
}

// Close frees the models.
func (c *Comparison) Close() (err error) {
	for _, p := range c.pipelines {
		if p != nil {
			err = errors.Join(err, p.Close())
		}
	}
	return err
}

// Stream is like pipeline.Stream, and sends B's results. It counts and acknowledges each record first.
func (c *Comparison) Stream(ctx context.Context, records <-chan record.Record, results chan<- record.Result) error {
	defer close(results)
	group, ctx := errgroup.WithContext(ctx)
	fromA, toB, fromB := make(chan record.Result), make(chan record.Record), make(chan record.Result)
	waiting := make(chan *record.Result, maxWaiting)
	group.Go(func() error { return c.pipelines[A].Stream(ctx, records, fromA) })
	group.Go(func() error { return c.pipelines[B].Stream(ctx, toB, fromB) })
	group.Go(func() error {
		defer close(toB)
		for a := range fromA {
			if err := send(ctx, waiting, &a); err != nil {
				return err
			}
			if err := send(ctx, toB, a.Record); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		for b := range fromB {
			if err := c.add(ctx, [2]record.Result{*<-waiting, b}); err != nil {
				return err
			}
			if err := finish(ctx, results, b); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// Sweep is like Stream, but runs no model and counts nothing. It only takes the posts
// that the records delete or edit off the lists, and may see a record that Stream has seen.
func (c *Comparison) Sweep(ctx context.Context, records <-chan record.Record, results chan<- record.Result) error {
	defer close(results)
	for r := range records {
		preview, err := c.dryRun.Try(ctx, r)
		if err != nil {
			return err
		}
		c.mu.Lock()
		c.shortlist.withdraw(preview.Result)
		c.mu.Unlock()
		if err := finish(ctx, results, preview.Result); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *Comparison) add(ctx context.Context, results [2]record.Result) error {
	post, err := newPost(results)
	if err != nil {
		return err
	}
	if post != nil && post.Text == "" { // it has only a clarification, which no result holds
		preview, err := c.dryRun.Try(ctx, results[A].Record)
		if err != nil {
			return err
		}
		post.Text = preview.Clarification
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shortlist.withdraw(results[A])
	if post == nil {
		c.figures.countUncompared(results)
		return nil
	}
	if c.figures.count(post) {
		c.shortlist.offer(post)
	}
	return nil
}

// Figures gives the counts. No Stream may be running.
func (c *Comparison) Figures() Figures { return c.figures }

// Lists gives the most changed posts. A record that has not been read may delete one of
// them, so call it only when Stream or Sweep has seen the whole input.
func (c *Comparison) Lists() []List { return c.shortlist.lists() }

func finish(ctx context.Context, results chan<- record.Result, result record.Result) error {
	if ack := result.Record.Source.Ack; ack != nil {
		ack()
	}
	return send(ctx, results, result)
}

func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

package pipeline

import (
	"context"
	"fmt"
	"time"

	"github.com/suasion/suasion/pipeline/ensemble"
	"github.com/suasion/suasion/pipeline/model"
	"github.com/suasion/suasion/record"
)

// job is one row on its way through a worker.
type job struct {
	row       model.Row
	queued    time.Time
	abandoned func() error
	// finish must be called once. It never blocks.
	finish func(model.Output, error)
}

// infer queues the pieces and waits for the output of each.
func (p *Pipeline) infer(ctx context.Context, models *modelSet, pieces []ensemble.Piece) ([]model.Output, error) {
	// Cancelling on return spares the workers the other rows of a post that has failed.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outputs, finished := make([]model.Output, len(pieces)), make(chan error, len(pieces))
	models.users.Add(len(pieces))
	for i, piece := range pieces {
		p.queue.Put(piece.Member, len(piece.Row.IDs), &job{piece.Row, time.Now(), ctx.Err, func(output model.Output, err error) {
			outputs[i] = output
			finished <- err
			models.users.Done()
		}})
	}
	for range pieces {
		select {
		case err := <-finished:
			if err != nil {
				return nil, err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return outputs, nil
}

// work runs batches until ctx ends.
func (p *Pipeline) work(ctx context.Context, worker int) {
	for {
		cut, err := p.queue.Take(ctx)
		if err != nil {
			return
		}
		var jobs []*job
		for _, j := range cut.Rows {
			if err := j.abandoned(); err != nil {
				j.finish(nil, err)
				continue
			}
			p.observer.Spent(Queue, j.queued)
			jobs = append(jobs, j)
		}
		if len(jobs) > 0 {
			p.progress.startBatch(worker)
			p.run(cut.Model, cut.Width, jobs)
			p.progress.finishBatch(worker)
		}
	}
}

// run finishes every job. When a batch fails, its rows are run singly to find the one at fault.
func (p *Pipeline) run(member *model.Member, width int, jobs []*job) {
	rows, tokens := make([]model.Row, len(jobs)), 0
	for i, j := range jobs {
		rows[i], tokens = j.row, tokens+len(j.row.IDs)
	}
	started := time.Now()
	outputs, err := member.Run(rows, width)
	p.observer.Spent(Infer, started)
	p.observer.Batch(len(rows), tokens, len(rows)*width)

	for i, j := range jobs {
		switch {
		case err == nil:
			j.finish(outputs[i], nil)
		case len(jobs) > 1:
			p.run(member, width, jobs[i:i+1])
		default:
			j.finish(blame(member, width, j.row))
		}
	}
}

// blame decides between a row and its model, after the row failed alone. Only
// a row that fails again while a known good one passes is the post's fault;
// otherwise a broken device would send the whole stream to the dead letters.
func blame(member *model.Member, width int, row model.Row) (model.Output, error) {
	if err := member.Probe(); err != nil {
		return nil, fmt.Errorf("the model tuned from %s has stopped working: %w", member.Encoder, err)
	}
	outputs, err := member.Run([]model.Row{row}, width)
	if err != nil {
		return nil, badPost{fmt.Errorf("inference failed: %w", err), record.Inference}
	}
	return outputs[0], nil
}

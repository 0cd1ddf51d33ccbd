package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/suasion/suasion/pipeline/ensemble"
	"github.com/suasion/suasion/pipeline/model"
)

// job is one row on its way through a worker, which sets output or err and then signals done.
type job struct {
	row       model.Row
	abandoned func() error
	done      chan<- *job

	output model.Output
	err    error
}

// infer queues the pieces and waits for the output of each.
func (p *Pipeline) infer(ctx context.Context, pieces []ensemble.Piece) ([]model.Output, error) {
	done := make(chan *job, len(pieces))
	jobs := make([]job, len(pieces))
	for i, piece := range pieces {
		jobs[i] = job{row: piece.Row, abandoned: ctx.Err, done: done}
		p.queue.Put(piece.Member, len(piece.Row.IDs), &jobs[i])
	}
	for range jobs {
		finished, _, err := receive(ctx, done)
		if err != nil {
			return nil, err
		}
		if finished.err != nil {
			return nil, fmt.Errorf("inference failed: %w", finished.err)
		}
	}
	outputs := make([]model.Output, len(jobs))
	for i := range jobs {
		if outputs[i] = jobs[i].output; !outputs[i].Finite() {
			return nil, badPost{errors.New("the model gave NaN or infinity")}
		}
	}
	return outputs, nil
}

// work runs batches until ctx ends.
func (p *Pipeline) work(ctx context.Context) {
	for {
		cut, err := p.queue.Take(ctx)
		if err != nil {
			return
		}
		jobs := slices.DeleteFunc(cut.Rows, func(j *job) bool { return j.abandoned() != nil })
		if len(jobs) == 0 {
			continue
		}
		rows := make([]model.Row, len(jobs))
		for i, j := range jobs {
			rows[i] = j.row
		}
		outputs, err := cut.Model.Run(rows, cut.Width)
		for i, j := range jobs {
			if j.err = err; err == nil {
				j.output = outputs[i]
			}
			j.done <- j
		}
	}
}

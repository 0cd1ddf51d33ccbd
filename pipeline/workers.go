package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/model/onnx"
	"github.com/suasion/suasion/pipeline/record"
)

// job is one sequence on its way through a worker.
type job struct {
	sequence  model.Sequence
	queued    time.Time
	abandoned func() error
	// finish must be called once. It never blocks.
	finish func(model.Output, error)
}

// infer queues the pieces and waits for the output of each.
func (p *Pipeline) infer(ctx context.Context, models *modelSet, pieces []ensemble.Piece) ([]model.Output, error) {
	// Cancelling on return spares the workers the other sequences of a post that has failed.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outputs, finished := make([]model.Output, len(pieces)), make(chan error, len(pieces))
	models.users.Add(len(pieces))
	for i, piece := range pieces {
		p.queue.Put(piece.Member, len(piece.Sequence.IDs), &job{piece.Sequence, time.Now(), ctx.Err, func(output model.Output, err error) {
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
		for _, j := range cut.Sequences {
			if err := j.abandoned(); err != nil {
				j.finish(nil, err)
				continue
			}
			p.observer.Spent(Queue, j.queued)
			jobs = append(jobs, j)
		}
		if len(jobs) > 0 {
			p.progress.startBatch(worker)
			p.run(cut.Model, worker%p.options.Devices.Count(), cut.Width, jobs)
			p.progress.finishBatch(worker)
		}
	}
}

// run finishes every job. A batch that fails is halved, until it fits in memory
// or the sequence at fault stands alone.
func (p *Pipeline) run(member *model.Member, device, width int, jobs []*job) {
	sequences, tokens := make([]model.Sequence, len(jobs)), 0
	for i, j := range jobs {
		sequences[i], tokens = j.sequence, tokens+len(j.sequence.IDs)
	}
	shape, started := p.queue.Policy().Shape(len(sequences), width), time.Now()
	p.devices[device].RLock()
	outputs, err := member.Run(device, sequences, shape)
	p.devices[device].RUnlock()
	p.observer.Spent(Infer, started)
	p.observer.Batch(len(sequences), tokens, shape.Sequences*min(width, member.Window))

	if errors.Is(err, onnx.ErrOutOfMemory) && shape.Sequences > 1 {
		p.queue.Shrink(shape)
		p.observer.OutOfMemory()
	}
	switch half := (len(jobs) + 1) / 2; {
	case err == nil:
		for i, j := range jobs {
			j.finish(outputs[i], nil)
		}
	case len(jobs) > 1:
		p.run(member, device, width, jobs[:half])
		p.run(member, device, width, jobs[half:])
	default:
		// Another worker's batch may be what holds the memory.
		p.devices[device].Lock()
		defer p.devices[device].Unlock()
		jobs[0].finish(blame(member, device, sequences, batch.Shape{Sequences: 1, Width: width}))
	}
}

// blame decides between a sequence and its model, after the sequence failed alone. Only
// a sequence that fails again while a known good one passes is the post's fault;
// otherwise a broken device would send the whole stream to the dead letters.
func blame(member *model.Member, device int, sequence []model.Sequence, shape batch.Shape) (model.Output, error) {
	err := member.Probe(device)
	if err == nil {
		var outputs []model.Output
		if outputs, err = member.Run(device, sequence, shape); err == nil {
			return outputs[0], nil
		} else if !errors.Is(err, onnx.ErrOutOfMemory) {
			return nil, badPost{fmt.Errorf("inference failed: %w", err), record.Inference}
		}
	}
	return nil, fmt.Errorf("the model tuned from %s has stopped working: %w", member.Encoder, err)
}

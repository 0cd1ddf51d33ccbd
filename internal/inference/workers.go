package inference

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/model/onnx"
)

// worker runs one batch at a time, on one device.
type worker struct {
	number, device int
	thread         thread
	// lock is the device's. Batches share it, and the retry of a failed sequence takes it alone.
	lock *sync.RWMutex
}

func newCrew(config Config) []worker {
	crew, locks := make([]worker, config.Workers), make([]sync.RWMutex, config.Devices.Count())
	for i := range crew {
		crew[i] = worker{number: i, device: i % len(locks), lock: &locks[i%len(locks)]}
		if config.Batch.FixedShapes {
			crew[i].thread = make(thread)
		}
	}
	return crew
}

// share makes a call to the device, beside those of other workers.
func (w worker) share(call func()) {
	w.lock.RLock()
	defer w.lock.RUnlock()
	w.thread.do(call)
}

// job is one sequence on its way through a worker.
type job struct {
	sequence  model.Sequence
	queued    time.Time
	abandoned func() error
	// finish must be called once. It never blocks.
	finish func(model.Output, error)
}

// infer queues the pieces and waits for the output of each.
func (e *Engine) infer(ctx context.Context, flow *batch.Flow, models *Models, pieces []ensemble.Piece) ([]model.Output, error) {
	// Cancelling on return spares the workers the other sequences of a post that has failed.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outputs, finished := make([]model.Output, len(pieces)), make(chan error, len(pieces))
	models.users.Add(len(pieces))
	for i, piece := range pieces {
		if e.onQueued != nil {
			e.onQueued(piece.Member, piece.Sequence)
		}
		e.queue.Put(flow, piece.Member, len(piece.Sequence.IDs), &job{piece.Sequence, time.Now(), ctx.Err, func(output model.Output, err error) {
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
func (e *Engine) work(ctx context.Context, w worker) {
	for {
		cut, err := e.queue.Take(ctx)
		if err != nil {
			return
		}
		var jobs []*job
		for _, j := range cut.Sequences {
			if err := j.abandoned(); err != nil {
				j.finish(nil, err)
				continue
			}
			e.observer.Spent(Queue, j.queued)
			jobs = append(jobs, j)
		}
		if len(jobs) > 0 {
			e.progress.startBatch(w.number)
			e.run(cut.Model, w, cut.Width, jobs)
			e.progress.finishBatch(w.number)
		}
	}
}

// run finishes every job. A batch that fails is halved, until it fits in memory
// or the sequence at fault stands alone.
func (e *Engine) run(member *model.Member, w worker, width int, jobs []*job) {
	sequences, tokens := make([]model.Sequence, len(jobs)), 0
	for i, j := range jobs {
		sequences[i], tokens = j.sequence, tokens+len(j.sequence.IDs)
	}
	shape, started := e.queue.Policy().Shape(len(sequences), width), time.Now()
	var outputs []model.Output
	var err error
	w.share(func() { outputs, err = member.Run(w.device, sequences, shape) })
	e.observer.Spent(Infer, started)
	e.observer.Batch(len(sequences), tokens, member.Computed(len(sequences), tokens, shape))

	if errors.Is(err, onnx.ErrOutOfMemory) && shape.Sequences > 1 {
		e.queue.Shrink(shape)
		e.observer.OutOfMemory()
	}
	switch half := (len(jobs) + 1) / 2; {
	case err == nil:
		for i, j := range jobs {
			j.finish(outputs[i], nil)
		}
	case len(jobs) > 1:
		e.run(member, w, width, jobs[:half])
		e.run(member, w, width, jobs[half:])
	default:
		// Another worker's batch may be what holds the memory.
		w.lock.Lock()
		defer w.lock.Unlock()
		w.thread.do(func() {
			jobs[0].finish(classifyFailure(member, w.device, sequences, batch.Shape{Sequences: 1, Width: width}))
		})
	}
}

// classifyFailure retries a sequence that failed alone. The failure is the
// post's fault only if it happens again while a known good sequence passes.
// Otherwise a broken device would send the whole stream to the dead letters.
func classifyFailure(member *model.Member, device int, sequence []model.Sequence, shape batch.Shape) (model.Output, error) {
	err := member.Probe(device)
	if err == nil {
		var outputs []model.Output
		if outputs, err = member.Run(device, sequence, shape); err == nil {
			return outputs[0], nil
		} else if !errors.Is(err, onnx.ErrOutOfMemory) {
			return nil, PostError{fmt.Errorf("inference failed: %w", err), true}
		}
	}
	return nil, fmt.Errorf("the model tuned from %s has stopped working: %w", member.Encoder, err)
}

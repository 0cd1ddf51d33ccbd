// Package inference runs posts through the models, in batches that all callers
// share. The pipeline and evaluation both use it, so they get the same predictions.
package inference

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/onnx"
	"github.com/suasion/suasion/internal/task"
)

// ErrClosed is the error of a call after Close.
var ErrClosed = errors.New("the models have been closed")

// The stages that an Observer is told the time of.
const (
	Tokenise = "tokenise"
	Queue    = "queue"
	Infer    = "infer"
)

// Observer is the engine's part of pipeline.Observer, which describes it.
type Observer interface {
	Spent(stage string, since time.Time)
	Batch(sequences, tokens, computed int)
	OutOfMemory()
	Settled(task string, tier int)
}

type unobserved struct{}

func (unobserved) Spent(string, time.Time) {}
func (unobserved) Batch(int, int, int)     {}
func (unobserved) OutOfMemory()            {}
func (unobserved) Settled(string, int)     {}

// Engine holds the models and their workers. It is safe for concurrent use.
type Engine struct {
	config   Config
	observer Observer
	progress progress

	// loading keeps Reload and Close apart.
	loading  sync.Mutex
	swapping sync.RWMutex
	models   *Models
	closed   bool

	queue *batch.Queue[*model.Member, *job]
	crew  []worker
	// onQueued, if set, sees each sequence as it is queued.
	onQueued func(*model.Member, model.Sequence)
	// encoders bounds the threads that sit in the native tokenizer. It has more
	// places than cores, so that short posts pass the long ones that are in it.
	encoders *semaphore.Weighted
	// stopWorkers waits for them. No sequence may be queued or running.
	stopWorkers func()
}

// Open loads ONNX Runtime and the models, and starts the workers. observer may be nil.
func Open(config Config, observer Observer) (*Engine, error) {
	if err := onnx.Load(config.Library); err != nil {
		return nil, err
	}
	if observer == nil {
		observer = unobserved{}
	}
	e := &Engine{
		config:   config,
		observer: observer,
		progress: progress{batchStarts: make([]time.Time, config.Workers)},
		queue:    batch.NewQueue[*model.Member, *job](config.Batch),
		crew:     newCrew(config),
		encoders: semaphore.NewWeighted(4 * int64(runtime.GOMAXPROCS(0))),
	}
	e.startWorkers()
	var err error
	if e.models, err = e.load(config.Tasks); err != nil {
		e.stopWorkers()
		return nil, err
	}
	returnFreedMemory()
	e.queue.SetPolicy(e.models.policy)
	return e, nil
}

func (e *Engine) startWorkers() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, w := range e.crew {
		running.Go(func() { e.work(ctx, w) })
		if w.thread != nil {
			running.Go(func() { w.thread.serve(ctx) })
		}
	}
	e.stopWorkers = func() {
		cancel()
		running.Wait()
	}
}

// Acquire gives the current models for one post. They stay loaded until Release.
func (e *Engine) Acquire() (*Models, error) {
	e.swapping.RLock()
	defer e.swapping.RUnlock()
	if e.closed {
		return nil, ErrClosed
	}
	e.models.users.Add(1)
	e.progress.startPost()
	return e.models, nil
}

// Release must follow each Acquire that succeeded.
func (e *Engine) Release(models *Models) {
	e.progress.finishPost()
	models.users.Done()
}

// Tasks lists the tasks of the current models.
func (e *Engine) Tasks() task.Set {
	e.swapping.RLock()
	defer e.swapping.RUnlock()
	return e.models.Tasks
}

// Stalled says for how long work has been waiting with no progress. It is 0 when there is no work.
func (e *Engine) Stalled() time.Duration { return e.progress.stalled() }

// Reload loads the models again, for the same tasks, and frees the old ones once
// they are released. If the new ones do not load, the old ones stay.
func (e *Engine) Reload() error {
	e.loading.Lock()
	defer e.loading.Unlock()
	if e.closed {
		return ErrClosed
	}
	defer returnFreedMemory()
	old := e.models
	fresh, err := e.load(old.Tasks.Names())
	if err != nil {
		return err
	}
	fresh.Generation = old.Generation + 1
	e.swapping.Lock()
	e.models = fresh
	e.swapping.Unlock()
	e.queue.SetPolicy(fresh.policy)
	return old.close()
}

// Close waits for the models to be released, frees them, and stops the workers. Later calls do nothing.
func (e *Engine) Close() error {
	e.loading.Lock()
	defer e.loading.Unlock()
	if e.closed {
		return nil
	}
	e.swapping.Lock()
	e.closed = true
	e.swapping.Unlock()
	err := e.models.close()
	e.stopWorkers()
	return err
}

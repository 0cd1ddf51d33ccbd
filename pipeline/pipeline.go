// Package pipeline turns records into results. It knows nothing of Kafka.
//
// stream.go admits records and restores their order, triage.go decides which
// tasks apply to one, stages.go takes it through them, and workers.go runs the
// batches that all records share.
package pipeline

import (
	"context"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/suasion/suasion/internal/extract"
	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// Options configure a pipeline.
type Options struct {
	// Models is a bundle, or a folder of them.
	Models string
	// Tasks names the tasks to run. Empty means all that Models can serve.
	Tasks   []string
	Devices model.Devices
	// Workers is the number of batches that run at once on each device.
	Workers int
	Batch   batch.Policy
	// CachePosts is the number of recent texts whose answers are kept; 0 keeps none.
	CachePosts int
	Extractor  *extract.Extractor
	// AnyLanguage turns the language gate off.
	AnyLanguage bool
	Task        task.Options
	// Observer may be nil.
	Observer Observer
}

// Pipeline holds the models and their workers. It is safe for concurrent use until Close.
type Pipeline struct {
	options  Options
	observer Observer
	progress progress

	swapping sync.RWMutex
	models   *modelSet

	queue *batch.Queue[*model.Member, *job]
	// devices has a lock for each, which batches share, and which a sequence that has failed takes alone.
	devices []sync.RWMutex
	// encoders bounds the threads that sit in the native tokenizer.
	encoders    *semaphore.Weighted
	stopWorkers context.CancelFunc
	workers     sync.WaitGroup
}

// Open loads the models and starts the workers. onnx.Load must have succeeded.
func Open(options Options) (*Pipeline, error) {
	workers := options.Workers * options.Devices.Count()
	p := &Pipeline{
		options:  options,
		observer: options.Observer,
		progress: progress{batchStarts: make([]time.Time, workers)},
		queue:    batch.NewQueue[*model.Member, *job](options.Batch),
		devices:  make([]sync.RWMutex, options.Devices.Count()),
		encoders: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
	}
	if p.observer == nil {
		p.observer = Unobserved{}
	}
	var err error
	if p.models, err = p.load(options.Tasks); err != nil {
		return nil, err
	}
	p.queue.SetPolicy(p.models.policy)
	var ctx context.Context
	ctx, p.stopWorkers = context.WithCancel(context.Background())
	for worker := range workers {
		p.workers.Go(func() { p.work(ctx, worker) })
	}
	return p, nil
}

// Reload reads the models folder again, for the same tasks. Records already
// admitted finish on the old models, which it then frees. If the new ones do
// not load, the old ones stay.
func (p *Pipeline) Reload() error {
	fresh, err := p.load(task.Names(p.Tasks()))
	if err != nil {
		return err
	}
	p.swapping.Lock()
	old := p.models
	p.models = fresh
	p.swapping.Unlock()
	p.queue.SetPolicy(fresh.policy)
	return old.close()
}

// borrow gives the current models, which stay loaded until users.Done is called.
func (p *Pipeline) borrow() *modelSet {
	p.swapping.RLock()
	defer p.swapping.RUnlock()
	p.models.users.Add(1)
	return p.models
}

// current is for the parts of a set that outlive it: its tasks and manifests.
func (p *Pipeline) current() *modelSet {
	p.swapping.RLock()
	defer p.swapping.RUnlock()
	return p.models
}

// Tasks lists the tasks that the pipeline runs, in the order of task.All.
func (p *Pipeline) Tasks() []*task.Task { return p.current().tasks }

// Bundle gives the bundle that serves one of Tasks, or a task that they need.
func (p *Pipeline) Bundle(t *task.Task) *bundle.Bundle { return p.current().byTask[t].Bundle }

// ModelID is the "model" of the task's messages.
func (p *Pipeline) ModelID(t *task.Task) string { return t.ModelID(p.current().bundles) }

// Stalled says for how long work has been waiting with no progress. It is 0
// when the pipeline is idle, and when only its output is blocked.
func (p *Pipeline) Stalled() time.Duration { return p.progress.stalled() }

// Close frees the models and stops the workers. Every other call must have returned.
func (p *Pipeline) Close() error {
	err := p.current().close()
	p.stopWorkers()
	p.workers.Wait()
	return err
}

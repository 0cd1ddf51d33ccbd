// Package pipeline turns records into results. It knows nothing of Kafka.
//
// stream.go admits records and restores their order, stages.go takes one record
// through the stages, and workers.go runs the batches that all records share.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/suasion/suasion/pipeline/batch"
	"github.com/suasion/suasion/pipeline/extract"
	"github.com/suasion/suasion/pipeline/model"
	"github.com/suasion/suasion/pipeline/model/bundle"
	"github.com/suasion/suasion/pipeline/task"
)

// Options configure a pipeline.
type Options struct {
	// Models is a bundle, or a folder of them.
	Models string
	// Tasks names the tasks to run. Empty means all that Models can serve.
	Tasks   []string
	Device  model.Device
	Workers int
	Batch   batch.Policy
	Extract extract.Options
	Task    task.Options
}

// Pipeline holds the models and their workers. It is safe for concurrent use until Close.
type Pipeline struct {
	options Options
	tasks   []*task.Task
	models  map[*task.Task]*model.Model // the tasks and those that they need
	loaded  []*model.Model

	queue *batch.Queue[*model.Member, *job]
	// encoders bounds the threads that sit in the native tokenizer.
	encoders    *semaphore.Weighted
	stopWorkers context.CancelFunc
	workers     sync.WaitGroup
}

// Open loads the models and starts the workers. onnx.Load must have succeeded.
func Open(options Options) (*Pipeline, error) {
	set, err := bundle.OpenSet(options.Models)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &Pipeline{
		options:     options,
		models:      map[*task.Task]*model.Model{},
		queue:       batch.NewQueue[*model.Member, *job](options.Batch),
		encoders:    semaphore.NewWeighted(int64(options.Workers)),
		stopWorkers: stop,
	}
	if err := p.load(set); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	for range options.Workers {
		p.workers.Go(func() { p.work(ctx) })
	}
	return p, nil
}

func (p *Pipeline) load(set map[string]*bundle.Bundle) error {
	wanted := p.options.Tasks
	served := slices.Sorted(maps.Keys(set))
	if len(wanted) == 0 {
		wanted = served
	}
	for _, t := range task.All {
		if !slices.Contains(wanted, t.Name) {
			continue
		}
		p.tasks = append(p.tasks, t)
		for _, needed := range t.WithNeeds() {
			b := set[needed.Name]
			if b == nil {
				return fmt.Errorf("no bundle in %s serves %s; those there serve %s", p.options.Models, needed.Name, strings.Join(served, ", "))
			}
			if err := p.loadOnce(needed, b); err != nil {
				return err
			}
		}
	}
	return p.checkSpanLabels()
}

func (p *Pipeline) loadOnce(t *task.Task, b *bundle.Bundle) error {
	i := slices.IndexFunc(p.loaded, func(m *model.Model) bool { return m.Bundle == b })
	if i < 0 {
		m, err := model.Open(b, p.options.Device)
		if err != nil {
			return err
		}
		i, p.loaded = len(p.loaded), append(p.loaded, m)
	}
	p.models[t] = p.loaded[i]
	return nil
}

// checkSpanLabels refuses a span label that could never be published.
func (p *Pipeline) checkSpanLabels() error {
	if p.models[task.Spans] == nil {
		return nil
	}
	spans, techniques := p.Bundle(task.Spans), p.Bundle(task.Techniques)
	for _, label := range spans.Tasks[bundle.Spans].Labels {
		if !slices.Contains(techniques.Tasks[bundle.Techniques].Labels, label) {
			return fmt.Errorf("bundle %s has the span label %q, which is not a technique of bundle %s", spans.Dir, label, techniques.Dir)
		}
	}
	return nil
}

// Tasks lists the tasks that the pipeline runs, in the order of task.All.
func (p *Pipeline) Tasks() []*task.Task { return p.tasks }

// Bundle gives the bundle that serves one of Tasks, or a task that they need.
func (p *Pipeline) Bundle(t *task.Task) *bundle.Bundle { return p.models[t].Bundle }

// ModelID is the "model" of the task's messages.
func (p *Pipeline) ModelID(t *task.Task) string {
	var bundles []*bundle.Bundle
	for _, needed := range t.WithNeeds() {
		bundles = append(bundles, p.Bundle(needed))
	}
	return bundle.ID(bundles...)
}

// Close stops the workers and frees the models. Every Stream and Read must have returned.
func (p *Pipeline) Close() error {
	p.stopWorkers()
	p.workers.Wait()
	var errs []error
	for _, m := range p.loaded {
		errs = append(errs, m.Close())
	}
	return errors.Join(errs...)
}

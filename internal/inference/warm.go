package inference

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/onnx"
)

// load gives warm models, with the largest batches that they all have memory for.
func (e *Engine) load(tasks []string) (*Models, error) {
	for policy := e.config.Batch; ; policy.Tokens /= 2 {
		models, err := loadModels(e.config, tasks)
		if err != nil {
			return nil, err
		}
		if models.policy = policy; models.arePacked() {
			models.policy = policy.ForPacked()
		}
		if err = e.warm(models); err == nil {
			return models, nil
		}
		// A member keeps the memory of its largest batch, so all must start again.
		if err = errors.Join(err, models.close()); !errors.Is(err, onnx.ErrOutOfMemory) || policy.Tokens == 1 {
			return nil, err
		}
		e.observer.OutOfMemory()
	}
}

func (s *Models) arePacked() bool {
	for _, m := range s.loaded {
		if slices.ContainsFunc(m.Members, func(member *model.Member) bool { return !member.Packed() }) {
			return false
		}
	}
	return true
}

// warm tries every member, so that a broken one fails the load, and no post waits for a thread's first
// run of a shape. A GPU's workers all do so at once, which takes the memory that they will need together.
// During a reload these runs take turns with the old models' batches.
func (e *Engine) warm(models *Models) error {
	workers := e.crew
	if workers[0].thread == nil {
		workers = workers[:1]
	}
	for _, m := range models.loaded {
		for _, member := range m.Members {
			var group errgroup.Group
			for _, w := range workers {
				group.Go(func() error { return w.warm(member, models.policy) })
			}
			if err := group.Wait(); err != nil {
				return fmt.Errorf("bundle %s: %s: %w", m.Bundle.Dir, member.Graph, err)
			}
		}
	}
	return nil
}

func (w worker) warm(member *model.Member, policy batch.Policy) (err error) {
	if w.share(func() { err = member.Probe(w.device) }); err != nil {
		return err
	}
	for _, shape := range policy.Shapes(member.Window) {
		if w.share(func() { err = member.Try(w.device, shape) }); err != nil {
			return fmt.Errorf("warming up: %w", err)
		}
	}
	return nil
}

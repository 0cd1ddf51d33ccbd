package inference

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// Models is the result of one load. A post meets the same Models from start to end.
type Models struct {
	Tasks task.Set
	// Generation counts the reloads before this one.
	Generation int

	loaded map[*bundle.Bundle]*model.Model // for the tasks and those that they need
	policy batch.Policy
	// users counts the posts and the queued sequences that still need the models.
	users sync.WaitGroup
}

// loadModels loads the wanted tasks or, if none is named, all that the models serve.
func loadModels(config Config, wanted []string) (*Models, error) {
	served, err := task.OpenSet(config.Models...)
	if err == nil {
		err = served.Override(config.Overrides)
	}
	if err != nil {
		return nil, err
	}
	s := &Models{loaded: map[*bundle.Bundle]*model.Model{}}
	if s.Tasks, err = served.Select(wanted); err != nil {
		return nil, err
	}
	var bundles []*bundle.Bundle
	for _, t := range inOrderOfNeed(s.Tasks) {
		if !slices.Contains(bundles, t.Bundle) {
			bundles = append(bundles, t.Bundle)
		}
	}
	opened, errs := make([]*model.Model, len(bundles)), make([]error, len(bundles))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, b := range bundles {
		group.Go(func() error {
			opened[i], errs[i] = openModel(b, config)
			return nil
		})
	}
	_ = group.Wait()
	for _, m := range opened {
		if m != nil {
			s.loaded[m.Bundle] = m
		}
	}
	if err := cmp.Or(errs...); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func openModel(b *bundle.Bundle, config Config) (*model.Model, error) {
	if config.NoScreen {
		if err := b.DropScreens(); err != nil {
			return nil, err
		}
	}
	return model.Open(b, config.Devices)
}

// Model gives the loaded bundle of one of Tasks, or of a task that they need.
func (s *Models) Model(t *task.Task) *model.Model { return s.loaded[t.Bundle] }

// close waits for the users, and frees the models.
func (s *Models) close() error {
	s.users.Wait()
	var errs []error
	for _, m := range s.loaded {
		errs = append(errs, m.Close())
	}
	return errors.Join(errs...)
}

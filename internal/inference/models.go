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
	served, err := config.Served()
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
			opened[i], errs[i] = model.Open(b, config.Devices)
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

// Served reads the manifests, and gives every task that they serve, with the overrides and screens that an engine would use.
func (c Config) Served() (task.Set, error) {
	served, err := task.OpenSet(c.Models...)
	if err != nil {
		return nil, err
	}
	for _, t := range served {
		if c.NoScreen {
			err = errors.Join(err, t.Bundle.DropScreens())
		}
	}
	return served, errors.Join(err, served.Override(c.Overrides))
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

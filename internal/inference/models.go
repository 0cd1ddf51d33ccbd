package inference

import (
	"errors"
	"sync"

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
	for _, t := range s.Tasks {
		for _, needed := range t.WithNeeds() {
			if s.loaded[needed.Bundle] != nil {
				continue
			}
			m, err := openModel(needed.Bundle, config)
			if err != nil {
				return nil, errors.Join(err, s.close())
			}
			s.loaded[needed.Bundle] = m
		}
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

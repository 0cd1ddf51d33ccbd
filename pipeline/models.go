package pipeline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// modelSet is the models of one load. A record meets one set from start to end.
type modelSet struct {
	tasks   []*task.Task
	byTask  map[*task.Task]*model.Model // the tasks and those that they need
	bundles map[string]*bundle.Bundle
	loaded  []*model.Model
	policy  batch.Policy
	cache   cache
	// users counts the records and the queued sequences that still need the set.
	users sync.WaitGroup
}

// loadModels loads the wanted tasks or, if none is named, all that dir serves.
func loadModels(dir string, wanted []string, devices model.Devices) (*modelSet, error) {
	bundles, err := bundle.OpenSet(dir)
	if err != nil {
		return nil, err
	}
	served := slices.Sorted(maps.Keys(bundles))
	if len(wanted) == 0 {
		wanted = served
	}
	s := &modelSet{byTask: map[*task.Task]*model.Model{}, bundles: bundles}
	s.tasks = slices.DeleteFunc(slices.Clone(task.All), func(t *task.Task) bool { return !slices.Contains(wanted, t.Name) })
	for _, t := range s.tasks {
		for _, needed := range t.WithNeeds() {
			if b := bundles[needed.Name]; b != nil {
				err = s.loadOnce(needed, b, devices)
			} else {
				err = fmt.Errorf("no bundle in %s serves %s; those there serve %s, and a start with --tasks can keep to those",
					dir, needed.Name, strings.Join(served, ", "))
			}
			if err != nil {
				return nil, errors.Join(err, s.close())
			}
		}
	}
	if err := s.checkSpanLabels(); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *modelSet) loadOnce(t *task.Task, b *bundle.Bundle, devices model.Devices) error {
	i := slices.IndexFunc(s.loaded, func(m *model.Model) bool { return m.Bundle == b })
	if i < 0 {
		m, err := model.Open(b, devices)
		if err != nil {
			return err
		}
		i, s.loaded = len(s.loaded), append(s.loaded, m)
	}
	s.byTask[t] = s.loaded[i]
	return nil
}

// checkSpanLabels refuses a span label that could never be published.
func (s *modelSet) checkSpanLabels() error {
	if s.byTask[task.Spans] == nil {
		return nil
	}
	spans, techniques := s.byTask[task.Spans].Bundle, s.byTask[task.Techniques].Bundle
	for _, label := range spans.Tasks[bundle.Spans].Labels {
		if !slices.Contains(techniques.Tasks[bundle.Techniques].Labels, label) {
			return fmt.Errorf("bundle %s has the span label %q, which is not a technique of bundle %s", spans.Dir, label, techniques.Dir)
		}
	}
	return nil
}

// close waits for the set's users, and frees it.
func (s *modelSet) close() error {
	s.users.Wait()
	var errs []error
	for _, m := range s.loaded {
		errs = append(errs, m.Close())
	}
	return errors.Join(errs...)
}

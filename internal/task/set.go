package task

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/suasion/suasion/internal/model/bundle"
)

// Set lists tasks in the order in which a record's messages are published: the standard ones, and then the others by name.
type Set []*Task

// OpenSet reads the manifests of some bundles, or folders of them, and gives every task that they serve.
func OpenSet(paths ...string) (Set, error) {
	bundles, err := bundle.OpenSet(paths...)
	return NewSet(bundles), err
}

// NewSet takes the bundle of each task.
func NewSet(bundles map[string]*bundle.Bundle) (set Set) {
	for _, name := range slices.Concat(bundle.StandardTasks, slices.Sorted(maps.Keys(bundles))) {
		if b := bundles[name]; b != nil && set.Named(name) == nil {
			set = append(set, &Task{Name: name, Spec: b.SpecOf(name), Bundle: b, scoreKeys: newScoreKeys(b.Tasks[name].Labels)})
		}
	}
	for _, t := range set {
		t.Located = set.Named(t.Locates)
	}
	return set
}

// Named gives the task of that name, or nil.
func (s Set) Named(name string) *Task {
	if i := slices.IndexFunc(s, func(t *Task) bool { return t.Name == name }); i >= 0 {
		return s[i]
	}
	return nil
}

// Names gives the tasks' names.
func (s Set) Names() []string {
	names := make([]string, len(s))
	for i, t := range s {
		names[i] = t.Name
	}
	return names
}

// Where gives the tasks that pass a test, in their order.
func (s Set) Where(keep func(*Task) bool) Set {
	return slices.DeleteFunc(slices.Clone(s), func(t *Task) bool { return !keep(t) })
}

// Select gives the named tasks, or all if none is named. It fails unless each can be answered.
func (s Set) Select(names []string) (Set, error) {
	selected := s.Where(func(t *Task) bool { return len(names) == 0 || slices.Contains(names, t.Name) })
	needed := slices.Clone(names)
	for _, t := range selected {
		if t.Locates != "" {
			needed = append(needed, t.Locates)
		}
	}
	for _, name := range needed {
		if s.Named(name) == nil {
			return nil, fmt.Errorf("no bundle serves %s; those there serve %s, and --tasks can choose among them", name, strings.Join(s.Names(), ", "))
		}
	}
	if err := selected.CheckLocated(); err != nil {
		return nil, err
	}
	return selected, nil
}

// CheckLocated refuses spans that could never be published.
func (s Set) CheckLocated() error {
	for _, t := range s {
		if err := t.checkLocated(); err != nil {
			return err
		}
	}
	return nil
}

func (t *Task) checkLocated() error {
	if t.Located == nil {
		return nil
	}
	if t.Located.Kind != bundle.MultiLabelKind {
		return fmt.Errorf("bundle %s: %s locates %s, which is not a multi-label task", t.Bundle.Dir, t.Name, t.Locates)
	}
	for _, label := range t.Head().Labels {
		if !slices.Contains(t.Located.Head().Labels, label) {
			return fmt.Errorf("bundle %s has the span label %q, which is not among the %s of bundle %s", t.Bundle.Dir, label, t.Locates, t.Located.Bundle.Dir)
		}
	}
	return nil
}

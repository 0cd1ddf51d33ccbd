package comparison

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
)

// match narrows the sides' options to what can be compared, and gives the empty figures. It reads only manifests.
func match(sides *[2]Side) (f Figures, err error) {
	var served [2]task.Set
	for i, side := range sides {
		f.Names[i], f.FlagAbove[i] = side.Name, side.Options.FlagAbove
		if served[i], err = task.OpenSet(inference.Runtime(side.Options.Runtime).FindModels(side.Options.Models)...); err != nil {
			return f, fmt.Errorf("%s: %w", side.Name, err)
		}
	}
	// A user's task may have the same name in two bundles, and another kind.
	shared := func(t *task.Task) bool {
		a, b := served[A].Named(t.Name), served[B].Named(t.Name)
		return a != nil && b != nil && a.Spec == b.Spec
	}
	offers := fmt.Sprintf("%s serves %s, and %s serves %s",
		f.Names[A], strings.Join(served[A].Names(), ", "), f.Names[B], strings.Join(served[B].Names(), ", "))
	compared, wanted := served[A].Where(shared), sides[A].Options.Tasks
	for _, name := range wanted {
		if compared.Named(name) == nil {
			return f, fmt.Errorf("%s is not a task of both, with the same kind: %s", name, offers)
		}
	}
	if len(wanted) > 0 {
		compared = compared.Where(func(t *task.Task) bool { return slices.Contains(wanted, t.Name) })
	}
	if len(compared) == 0 {
		return f, fmt.Errorf("the two have no task in common, with the same kind: %s", offers)
	}

	for _, t := range compared {
		f.Tasks = append(f.Tasks, newTask(t, served[B].Named(t.Name)))
	}
	for _, t := range f.Tasks {
		if i := slices.Index(compared.Names(), t.Locates); i >= 0 {
			t.located = f.Tasks[i]
		}
	}
	for i := range sides {
		if len(wanted) == 0 {
			f.Unmatched[i] = served[i].Where(func(t *task.Task) bool { return !shared(t) }).Names()
		}
		options, own, other := &sides[i].Options, served[i], served[1-i]
		options.Tasks, options.OffsetUnit = compared.Names(), string(text.CodePoint)
		// A label that neither side has stays in, so that loading refuses it.
		onlyOthers := func(key string, _ float64) bool { return !own.HasLabel(key) && other.HasLabel(key) }
		options.Weights, options.Thresholds = maps.Clone(options.Weights), maps.Clone(options.Thresholds)
		maps.DeleteFunc(options.Weights, onlyOthers)
		maps.DeleteFunc(options.Thresholds, onlyOthers)
	}
	return f, nil
}

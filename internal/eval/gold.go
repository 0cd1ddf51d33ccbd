// Package eval joins labelled examples to the serving code: it encodes them for
// the trainer, measures bundles on them, and calibrates bundles on them.
package eval

import (
	"fmt"
	"slices"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// goldLabels gives the labels that an example uses for a task, or nil if it is
// not labelled for that task.
func goldLabels(e *example.Example, taskName string) []string {
	switch {
	case taskName == bundle.Techniques:
		return e.Labels
	case taskName == bundle.Spans && e.Spans != nil:
		return example.LabelsOf(e.Spans)
	case taskName == bundle.Discourse && e.Discourse != nil:
		return example.LabelsOf(e.Discourse)
	case taskName == bundle.Plausibility:
		var labels []string
		for _, grade := range e.Grades {
			labels = append(labels, grade.Label)
		}
		return labels
	}
	return nil
}

// labelledFor gives those of the tasks that the example is labelled for.
func labelledFor(e *example.Example, tasks []*task.Task) []*task.Task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t *task.Task) bool { return goldLabels(e, t.Name) == nil })
}

// ReadExamples reads a file and checks its labels against the bundles, which are
// given by task. It also gives the tasks that the file and the bundles share.
func ReadExamples(path string, set map[string]*bundle.Bundle) ([]*example.Example, []*task.Task, error) {
	served := slices.DeleteFunc(slices.Clone(task.All), func(t *task.Task) bool { return set[t.Name] == nil })
	used := map[*task.Task]bool{}
	examples, err := example.Read(path, func(e *example.Example) error {
		tasks := labelledFor(e, served)
		if len(tasks) == 0 {
			return fmt.Errorf("it is not labelled for any of the tasks %v", task.Names(served))
		}
		for _, t := range tasks {
			used[t] = true
			known := set[t.Name].Tasks[t.Name].Labels
			for _, label := range goldLabels(e, t.Name) {
				if !slices.Contains(known, label) {
					return fmt.Errorf("%q is not one of the %s labels %q", label, t.Name, known)
				}
			}
		}
		return nil
	})
	return examples, slices.DeleteFunc(served, func(t *task.Task) bool { return !used[t] }), err
}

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
func goldLabels(e *example.Example, t *task.Task) (labels []string) {
	switch gold := e.GoldFor(t); {
	case t.Kind == bundle.MultiLabelKind:
		return gold.Labels
	case t.Kind == bundle.SpansKind && gold.Spans != nil:
		return example.LabelsOf(gold.Spans)
	case t.Kind == bundle.OrdinalKind:
		for _, grade := range gold.Grades {
			labels = append(labels, grade.Label)
		}
	}
	return labels
}

// labelledFor gives those of the tasks that the example is labelled for.
func labelledFor(e *example.Example, tasks task.Set) task.Set {
	return tasks.Where(func(t *task.Task) bool { return goldLabels(e, t) != nil })
}

// ReadExamples reads a file and checks its labels against the served tasks. It
// also gives those of the tasks that the file is labelled for.
func ReadExamples(path string, served task.Set) ([]*example.Example, task.Set, error) {
	used := map[*task.Task]bool{}
	examples, err := example.Read(path, func(e *example.Example) error {
		tasks := labelledFor(e, served)
		if len(tasks) == 0 {
			return fmt.Errorf("it is not labelled for any of the tasks %v", served.Names())
		}
		for _, t := range tasks {
			used[t] = true
			if err := checkGold(e, t); err != nil {
				return err
			}
		}
		return nil
	})
	return examples, served.Where(func(t *task.Task) bool { return used[t] }), err
}

func checkGold(e *example.Example, t *task.Task) error {
	known := t.Head().Labels
	for _, label := range goldLabels(e, t) {
		if !slices.Contains(known, label) {
			return fmt.Errorf("%q is not one of the %s labels %q", label, t.Name, known)
		}
	}
	grades := e.GoldFor(t).Grades
	if grades != nil && t.Kind != bundle.OrdinalKind {
		return fmt.Errorf("%s is not an ordinal task, so it takes no grades", t.Name)
	}
	return e.CheckGrades(grades, t.AppliesTo)
}

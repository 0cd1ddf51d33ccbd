package dataset

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/text"
)

// ownExamplesSeen is about what a small encoder needs to be shown, however few the examples.
const ownExamplesSeen = 4000

// Own is a user's examples, and a recipe that trains on them.
type Own struct {
	Name   string
	Splits Splits
	// Counts gives the number of examples with each label.
	Counts map[string]int
	// Removals gives the number of corrections that take each label away by name.
	Removals map[string]int
	Recipe   Recipe
}

// ReadOwn reads examples for a new model of a multi-label task, and of its spans if they have any.
func ReadOwn(path, task string) (*Own, error) {
	if task != bundle.Techniques && slices.Contains(bundle.StandardTasks, task) {
		return nil, fmt.Errorf("--task %s: that is a standard task of another kind, so choose another name", task)
	}
	if err := bundle.CheckTaskName(task); err != nil {
		return nil, fmt.Errorf("--task %q: %w", task, err)
	}
	name, _ := input.Name(path)
	own := &Own{Name: name, Counts: map[string]int{}}
	var rows []*row
	known, texts := spellings{}, copies{}
	_, err := example.Read(path, func(e *example.Example) error {
		r := newRow(e, task)
		if r.Labels == nil {
			return errors.New(`it has no "labels" or "spans"; for a text with no label, give an empty list`)
		}
		for _, label := range r.Labels {
			if err := known.add(label); err != nil {
				return err
			}
			own.Counts[label]++
		}
		rows = append(rows, r)
		return texts.add(r)
	})
	if err != nil {
		return nil, err
	}
	labels := slices.Sorted(maps.Keys(own.Counts))
	sides, err := splitOwn(rows, labels)
	if err != nil {
		return nil, err
	}
	own.Splits = sides.files(name, task, rows)
	own.Recipe = own.recipe(task, labels, slices.ContainsFunc(rows, hasSpans))
	return own, nil
}

// spellings holds each label by a loose form of it.
type spellings map[string]string

func (s spellings) add(label string) error {
	loose := strings.Trim(strings.ToLower(text.NormalizeInFull(label).Normal), `.'"[] `)
	if other, seen := s[loose]; loose == "" {
		return errors.New("a label is empty")
	} else if seen && other != label {
		return fmt.Errorf("the label %q was spelled %q before", label, other)
	}
	s[loose] = label
	return nil
}

func hasLabels(r *row) bool { return len(r.Labels) > 0 }
func hasSpans(r *row) bool  { return len(r.Spans) > 0 }

func splitOwn(rows []*row, labels []string) (*split, error) {
	s, err := newSplit(rows)
	if err != nil {
		return nil, err
	}
	for _, label := range labels {
		s.ensure(false, func(r *row) bool { return slices.Contains(r.Labels, label) })
	}
	s.ensure(false, hasSpans)
	s.ensure(true, hasSpans)
	s.ensure(true, hasLabels)
	switch {
	case !s.has(false, hasLabels) || !s.has(true, hasLabels):
		return nil, errors.New("too few texts have a label to both train and validate on")
	case s.has(false, hasSpans) != s.has(true, hasSpans):
		return nil, errors.New("too few texts have spans to both train and validate on: add more, or leave them out")
	}
	return s, nil
}

func (o *Own) recipe(task string, labels []string, withSpans bool) Recipe {
	tasks := map[string]recipeTask{task: {Labels: labels}}
	spans, spansName := recipeTask{Labels: labels, MaxIoU: new(0.0), LossWeight: 0.5}, bundle.Spans
	if task != bundle.Techniques {
		tasks[task] = recipeTask{Kind: bundle.MultiLabelKind, Labels: labels}
		spans.Kind, spans.Locates, spansName = bundle.SpansKind, task, task+"-spans"
	}
	if withSpans {
		tasks[spansName] = spans
	}
	type section = map[string]any
	stage := section{
		"data":          []section{{"file": o.Name + trainSuffix + ".jsonl"}},
		"epochs":        min(30, max(3, ownExamplesSeen/len(o.Splits[o.Name+trainSuffix]))),
		"learning_rate": 0.0001,
		"batch_tokens":  512,
	}
	return Recipe{
		Name: o.Name, GroupWords: 48, Tasks: tasks, Validation: o.Name + validationSuffix + ".jsonl",
		Members: []section{{"encoder": "sentence-transformers/all-MiniLM-L6-v2", "stages": []section{stage}}},
	}
}

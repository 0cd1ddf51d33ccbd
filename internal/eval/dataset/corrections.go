package dataset

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

const (
	leastPosts = 50
	// mostPosts is enough for the trainer to find some with each of the rarer labels.
	mostPosts = 10_000
)

// ErrEnoughPosts is the error of Corrections.AddPost once more posts would only cost time.
var ErrEnoughPosts = errors.New("there are enough posts")

// Corrections are examples that refine a bundle, with the unlabelled posts on which it teaches its successor.
type Corrections struct {
	Own
	seen map[textKey]bool
}

// ReadCorrections reads corrections of one task of a bundle, or of a set of them.
func ReadCorrections(path, models, taskName string) (*Corrections, error) {
	labels, err := labelsOf(models, taskName)
	if err != nil {
		return nil, err
	}
	// A link that the service is started on will soon lead to the tuned bundle.
	if models, err = filepath.EvalSymlinks(models); err != nil {
		return nil, err
	}
	if models, err = filepath.Abs(models); err != nil {
		return nil, err
	}
	name, _ := input.Name(path)
	c := &Corrections{Own{Name: name, Counts: map[string]int{}, Removals: map[string]int{}}, map[textKey]bool{}}
	var rows []*row
	texts := copies{}
	err = example.ReadCorrections(path, labels, func(e *example.Example) error {
		r, err := newCorrection(e, taskName, labels)
		if err != nil {
			return err
		}
		for _, label := range r.Labels {
			c.Counts[label]++
		}
		for _, label := range e.Remove {
			c.Removals[label]++
		}
		if !c.seen[r.key] {
			rows, c.seen[r.key] = append(rows, r), true
		}
		return texts.add(r)
	})
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		r.merge(texts[r.key][1:])
	}
	sides, err := newSplit(rows)
	if err != nil {
		return nil, err
	}
	sides.ensure(true, func(*row) bool { return true })
	c.Splits = sides.files(name, taskName, rows)
	c.Recipe = Recipe{
		Name: name, Tune: models, Task: taskName,
		Corrections: name + trainSuffix + ".jsonl", Validation: name + validationSuffix + ".jsonl", Posts: name + postsSuffix + ".jsonl",
	}
	return c, nil
}

func labelsOf(models, taskName string) ([]string, error) {
	served, err := task.OpenSet(models)
	if err != nil {
		return nil, err
	}
	served = served.Where(func(t *task.Task) bool { return t.Kind == bundle.MultiLabelKind })
	if t := served.Named(taskName); t != nil {
		return t.Head().Labels, nil
	}
	return nil, fmt.Errorf("%s has no multi-label task %q to tune; --task can choose among %q, or train a new one without --tune", models, taskName, served.Names())
}

// newCorrection leaves unknown the labels that the example does not speak of.
func newCorrection(e *example.Example, taskName string, labels []string) (*row, error) {
	r := newRow(e, taskName)
	for _, label := range slices.Concat(r.Labels, r.Unknown, e.Add, e.Remove) {
		if !slices.Contains(labels, label) {
			return nil, fmt.Errorf("the bundle has no label %q: the nearest is %q. For a new label, train a task of your own with --task, and without --tune", label, task.NearestLabel(label, labels))
		}
	}
	switch {
	case e.IsPartial() && r.Labels != nil:
		return nil, errors.New(`give either all its "labels", or those to "add" and "remove"`)
	case e.IsPartial() && e.Post.Text.IsBlank():
		return nil, errors.New("it is labelled but has no text")
	case e.IsPartial():
		if i := slices.IndexFunc(e.Add, func(label string) bool { return slices.Contains(e.Remove, label) }); i >= 0 {
			return nil, fmt.Errorf("it both adds and removes %q", e.Add[i])
		}
		r.Labels, r.Unknown = union(e.Add, nil), without(labels, union(e.Add, e.Remove))
	case r.Labels == nil:
		return nil, errors.New(`it has no "labels", and none to "add" or "remove"`)
	}
	r.Spans = nil // tuning keeps the bundle's own detector
	return r, nil
}

// merge takes in what later corrections of the same text say.
func (r *row) merge(later []*row) {
	for _, other := range later {
		r.Labels, r.Unknown = union(r.Labels, other.Labels), without(r.Unknown, without(r.Unknown, other.Unknown))
	}
}

func without(labels, others []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return slices.Contains(others, label) })
}

// AddPost keeps an unlabelled post, unless it repeats another or a correction.
func (c *Corrections) AddPost(text string) error {
	file := c.Name + postsSuffix
	if key := keyOf(text); !c.seen[key] {
		c.Splits[file], c.seen[key] = append(c.Splits[file], &example.Example{Text: text}), true
	}
	if len(c.Splits[file]) >= mostPosts {
		return ErrEnoughPosts
	}
	return nil
}

// CheckPosts refuses too few posts.
func (c *Corrections) CheckPosts() error {
	if count := len(c.Splits[c.Name+postsSuffix]); count < leastPosts {
		return fmt.Errorf("it has %d different posts besides the corrections, and tuning needs at least %d", count, leastPosts)
	}
	return nil
}

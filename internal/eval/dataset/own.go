package dataset

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/text"
)

const (
	leastOwnTexts = 20
	// ownExamplesSeen is about what a small encoder needs to be shown, however few the examples.
	ownExamplesSeen = 4000
)

// Own is a user's examples, with labels of their own for techniques and perhaps their spans.
type Own struct {
	Name   string
	Splits Splits
	// Counts gives the number of examples with each label.
	Counts   map[string]int
	hasSpans bool
}

// ReadOwn keeps every fifth text for validation, with all its copies.
func ReadOwn(path string) (*Own, error) {
	name, _ := input.Name(path)
	own := &Own{Name: name, Splits: Splits{}, Counts: map[string]int{}}
	spellings := map[string]string{}
	examples, err := example.Read(path, func(e *example.Example) error {
		if e.Labels == nil {
			return errors.New(`it has no "labels" or "spans"; for a text with no label, give an empty list`)
		}
		e.Labels = slices.Compact(slices.Sorted(slices.Values(append(e.Labels, example.LabelsOf(e.Spans)...))))
		if e.Labels == nil {
			e.Labels = []string{}
		}
		for _, label := range e.Labels {
			loose := strings.Trim(strings.ToLower(text.NormalizeInFull(label).Normal), `.'"[] `)
			if other, seen := spellings[loose]; loose == "" {
				return errors.New("a label is empty")
			} else if seen && other != label {
				return fmt.Errorf("the label %q was spelled %q before", label, other)
			}
			spellings[loose] = label
			own.Counts[label]++
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return own, own.split(examples)
}

func (o *Own) split(examples []*example.Example) error {
	// In the order of their labels, so that no pattern in the file can put a label on one side only.
	byLabels := slices.Clone(examples)
	slices.SortStableFunc(byLabels, func(a, b *example.Example) int { return slices.Compare(a.Labels, b.Labels) })
	sides := map[string]string{}
	for _, e := range byLabels {
		if key := strings.ToLower(e.Post.Text.Normal); sides[key] == "" {
			sides[key] = map[bool]string{false: ".train", true: ".validation"}[len(sides)%5 == 4]
		}
		name := o.Name + sides[strings.ToLower(e.Post.Text.Normal)]
		o.Splits[name] = append(o.Splits[name], e)
	}

	onBothSides := func(has func(*example.Example) bool) bool {
		return slices.ContainsFunc(o.Splits[o.Name+".train"], has) && slices.ContainsFunc(o.Splits[o.Name+".validation"], has)
	}
	o.hasSpans = onBothSides(func(e *example.Example) bool { return len(e.Spans) > 0 })
	switch {
	case len(sides) < leastOwnTexts:
		return fmt.Errorf("there are %d different texts, and training needs at least %d", len(sides), leastOwnTexts)
	case !onBothSides(func(e *example.Example) bool { return len(e.Labels) > 0 }):
		return errors.New("too few texts have a label to both train and validate on")
	case !o.hasSpans && slices.ContainsFunc(examples, func(e *example.Example) bool { return len(e.Spans) > 0 }):
		return errors.New("too few texts have spans to both train and validate on: add more, or leave them out")
	}
	return nil
}

// WriteRecipe writes a recipe for the splits, which must lie beside it.
func (o *Own) WriteRecipe(path string) error {
	type section = map[string]any
	labels := slices.Sorted(maps.Keys(o.Counts))
	tasks := section{"techniques": section{"labels": labels}}
	if o.hasSpans {
		tasks["spans"] = section{"labels": labels, "max_iou": 0, "loss_weight": 0.5}
	}
	stage := section{
		"data":          []section{{"file": o.Name + ".train.jsonl"}},
		"epochs":        min(30, max(3, ownExamplesSeen/len(o.Splits[o.Name+".train"]))),
		"learning_rate": 0.0001,
		"batch_tokens":  512,
	}
	content, err := yaml.Marshal(section{
		"name": o.Name, "group_words": 48, "tasks": tasks, "validation": o.Name + ".validation.jsonl",
		"members": []section{{"encoder": "sentence-transformers/all-MiniLM-L6-v2", "stages": []section{stage}}},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

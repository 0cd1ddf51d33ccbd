// Package task says, for each task, when it applies, what the model is shown
// and how a prediction becomes an answer. A new task is a file here and a line in All;
// CONTRIBUTING.md lists what training and measuring it need.
package task

import (
	"math"
	"slices"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/text"
)

// All lists the tasks in the order in which a record's messages are published.
var All = []*Task{Techniques, Spans, Discourse, Plausibility}

// Task is one kind of answer, with an output topic of its own.
type Task struct {
	Name string
	// Needs lists the other tasks whose predictions Answer uses.
	Needs   []*Task
	Applies func(*Post, Options) bool
	Encode  func(*model.Model, *Post) (*ensemble.Encoding, error)
	Answer  func(*Post, Predictions, Options) Answer
}

// Answer is a struct whose JSON fields join the message's common ones.
type Answer interface {
	// PredictedLabels lists the answer's labels, once for each time that it gives them.
	PredictedLabels() []string
	// HasOffsets says whether the message needs to tell what its offsets count and index.
	HasOffsets() bool
}

// Options are the settings that tasks depend on.
type Options struct {
	OffsetUnit        text.Unit
	DiscourseMinWords int
}

// Predictions holds a post's predictions by task name.
type Predictions map[string]ensemble.Prediction

// Named gives the task of that name, or nil.
func Named(name string) *Task {
	if i := slices.IndexFunc(All, func(t *Task) bool { return t.Name == name }); i >= 0 {
		return All[i]
	}
	return nil
}

// WithNeeds lists the task and then those that it needs.
func (t *Task) WithNeeds() []*Task { return append([]*Task{t}, t.Needs...) }

// ModelID is the "model" of the task's messages, from a set that serves it. It covers the tasks that it needs.
func (t *Task) ModelID(set map[string]*bundle.Bundle) string {
	var bundles []*bundle.Bundle
	for _, needed := range t.WithNeeds() {
		if b := set[needed.Name]; b != nil {
			bundles = append(bundles, b)
		}
	}
	return bundle.ID(bundles...)
}

func hasText(post *Post, _ Options) bool { return !post.Text.IsBlank() }

func encodeText(m *model.Model, post *Post) (*ensemble.Encoding, error) {
	return ensemble.EncodeText(m, post.Text)
}

// published rounds away digits that mean nothing and cost bytes.
func published(score float64) float64 { return math.Round(score*1e4) / 1e4 }

// Names gives the tasks' names.
func Names(tasks []*Task) []string {
	names := make([]string, len(tasks))
	for i, t := range tasks {
		names[i] = t.Name
	}
	return names
}

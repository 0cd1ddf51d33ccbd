// Package task turns a model's predictions into answers. A task is data in a
// bundle's manifest, and its kind decides what is done here, so a new task needs no code.
package task

import (
	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/text"
)

// Task is one question about a post, with an output topic of its own.
type Task struct {
	Name string
	bundle.Spec
	Bundle *bundle.Bundle
	// Located is the task that Locates names. It is nil if no bundle serves that, and Select then fails.
	Located *Task

	scoreKeys []scoreKey
}

// Answer is a struct whose JSON fields join the message's common ones.
type Answer interface {
	// PredictedLabels lists the answer's labels, once for each text, span or filler that has them.
	PredictedLabels() []string
	// HasOffsets says whether the message needs to tell what its offsets count and index.
	HasOffsets() bool
}

// Options are the settings that tasks depend on.
type Options struct {
	OffsetUnit text.Unit
	// LongTextWords is the fewest words of a bundle.LongText.
	LongTextWords int
}

// Predictions holds a post's predictions by task name.
type Predictions map[string]Prediction

// Prediction is the models' output for one task, and what Decide made of it.
type Prediction struct {
	ensemble.Prediction
	decided *decision
}

// Head is the task's entry in its bundle's manifest.
func (t *Task) Head() *bundle.Head { return t.Bundle.Tasks[t.Name] }

// WithNeeds lists the task and then any other whose predictions its Answer uses.
func (t *Task) WithNeeds() []*Task {
	if t.Located == nil {
		return []*Task{t}
	}
	return []*Task{t, t.Located}
}

// ModelID is the "model" of the task's messages. It covers the task that it needs.
func (t *Task) ModelID() string {
	if t.Located == nil {
		return bundle.ID(t.Bundle)
	}
	return bundle.ID(t.Bundle, t.Located.Bundle)
}

// Applies reports whether the post has what the task is about.
func (t *Task) Applies(post *Post, options Options) bool {
	switch t.AppliesTo {
	case bundle.Fillers:
		return len(post.Fillings) > 0 || post.Inserted != nil && !post.Text.IsBlank()
	case bundle.LongText:
		return len(post.Text.Words) >= max(1, options.LongTextWords)
	default:
		return !post.Text.IsBlank()
	}
}

// Encode tokenises that part of the post for the task's model. maxTokens is as for ensemble.EncodeText.
func (t *Task) Encode(m *model.Model, post *Post, maxTokens int) (*ensemble.Encoding, error) {
	if t.AppliesTo == bundle.Fillers {
		return ensemble.EncodeFillings(m, post.Fillings)
	}
	return ensemble.EncodeText(m, post.Text, maxTokens)
}

// Answer decodes the predictions of the tasks in WithNeeds.
func (t *Task) Answer(post *Post, predictions Predictions, options Options) Answer {
	switch {
	case t.Kind == bundle.MultiLabelKind:
		return t.decision(predictions).answer
	case t.Kind == bundle.SpansKind && t.Locates != "":
		return t.locatedSpans(post, predictions, options)
	case t.Kind == bundle.SpansKind:
		return t.detectedSpans(post, predictions, options)
	case t.AppliesTo == bundle.Fillers:
		return t.gradeFillers(post, predictions, options)
	default:
		return t.gradeText(predictions)
	}
}

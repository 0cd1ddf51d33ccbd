package inference

import (
	"context"
	"time"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/task"
)

// PostError is an error that one post caused and that other posts will not meet.
type PostError struct {
	error
	// InGraph tells a failed inference from a post that could not be tokenised.
	InGraph bool
}

func (e PostError) Unwrap() error { return e.error }

// Predict tokenises a post, runs it through each of the tasks' models once, and
// pools the outputs. The tasks must be among models.Tasks, and apply to the post.
func (e *Engine) Predict(ctx context.Context, flow *batch.Flow, models *Models, post *task.Post, tasks task.Set) (task.Predictions, error) {
	predictions := task.Predictions{}
	for _, t := range tasks {
		for _, needed := range t.WithNeeds() {
			if _, done := predictions[needed.Name]; done {
				continue
			}
			encoding, err := e.encode(ctx, needed, models.Model(needed), post)
			if err != nil {
				return nil, err
			}
			outputs, err := e.infer(ctx, flow, models, encoding.Pieces)
			if err != nil {
				return nil, err
			}
			for name := range needed.Bundle.Tasks { // one pass serves them all
				predictions[name] = encoding.Pool(name, outputs)
			}
		}
	}
	return predictions, nil
}

func (e *Engine) encode(ctx context.Context, t *task.Task, m *model.Model, post *task.Post) (*ensemble.Encoding, error) {
	if err := e.encoders.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer e.encoders.Release(1)
	defer e.observer.Spent(Tokenise, time.Now())
	encoding, err := t.Encode(m, post, e.config.MaxTokens)
	if err != nil {
		return nil, PostError{error: err}
	}
	return encoding, nil
}

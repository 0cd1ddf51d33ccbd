package inference

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/task"
)

// ErrTooLong marks a post that would ask too much work of the models.
var ErrTooLong = errors.New("the text is too long")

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
	passes, err := e.encode(ctx, models, post, tasks)
	if err != nil {
		return nil, err
	}
	predictions := task.Predictions{}
	for _, pass := range passes {
		outputs, err := e.infer(ctx, flow, models, pass.Pieces)
		if err != nil {
			return nil, err
		}
		for name := range pass.bundle.Tasks {
			predictions[name] = pass.Pool(name, outputs)
		}
	}
	return predictions, nil
}

// pass is a post's way through one bundle, which serves all of that bundle's tasks.
type pass struct {
	bundle *bundle.Bundle
	*ensemble.Encoding
}

// encode does all the bundles first, so that a post over the limit costs no inference.
func (e *Engine) encode(ctx context.Context, models *Models, post *task.Post, tasks task.Set) (passes []pass, _ error) {
	if err := e.encoders.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer e.encoders.Release(1)
	defer e.observer.Spent(Tokenise, time.Now())
	left := e.config.MaxTokens
	for _, t := range tasks {
		for _, needed := range t.WithNeeds() {
			if slices.ContainsFunc(passes, func(p pass) bool { return p.bundle == needed.Bundle }) {
				continue
			}
			encoding, err := needed.Encode(models.Model(needed), post, left)
			if err != nil {
				return nil, PostError{error: err}
			}
			if left -= encoding.Tokens; left < 0 {
				return nil, PostError{error: fmt.Errorf("%w: the models would read more than the limit of %d tokens", ErrTooLong, e.config.MaxTokens)}
			}
			passes = append(passes, pass{needed.Bundle, encoding})
		}
	}
	return passes, nil
}

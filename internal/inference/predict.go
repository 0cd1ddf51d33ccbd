package inference

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/suasion/suasion/internal/model"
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

// Predict tokenises a post, runs as much of each of the tasks' models as their answers
// need, and pools the outputs. The tasks must be among models.Tasks, and apply to the post.
func (e *Engine) Predict(ctx context.Context, flow *batch.Flow, models *Models, post *task.Post, tasks task.Set) (task.Predictions, error) {
	return e.predict(ctx, flow, models, post, tasks, false)
}

// PredictAll runs every member on all of the post, so that the predictions suit any thresholds and cuts. They give the same answers as Predict's.
func (e *Engine) PredictAll(ctx context.Context, flow *batch.Flow, models *Models, post *task.Post, tasks task.Set) (task.Predictions, error) {
	return e.predict(ctx, flow, models, post, tasks, true)
}

func (e *Engine) predict(ctx context.Context, flow *batch.Flow, models *Models, post *task.Post, tasks task.Set, all bool) (task.Predictions, error) {
	tasks = inOrderOfNeed(tasks)
	passes, err := e.encode(ctx, models, post, tasks)
	if err != nil {
		return nil, err
	}
	predictions := task.Predictions{}
	infer := func(pieces []ensemble.Piece) ([]model.Output, error) { return e.infer(ctx, flow, models, pieces) }
	for _, t := range tasks {
		if !all && t.HasNothingToLocate(predictions) {
			continue
		}
		p := passes[t.Bundle]
		if p.outputs == nil {
			if err := e.runPass(p, t, infer, all); err != nil {
				return nil, err
			}
			// A route is worked out from all of these, whichever are wanted.
			for _, name := range t.Bundle.MultiLabelTasks() {
				predictions[name] = task.Prediction{Prediction: p.Pool(name, p.outputs)}
			}
		}
		if t.Kind != bundle.MultiLabelKind {
			predictions[t.Name] = task.Prediction{Prediction: p.Pool(t.Name, p.outputs)}
		} else if !all {
			t.Decide(predictions, p.route)
		}
	}
	return predictions, nil
}

// inOrderOfNeed lists the tasks, with each that another locates before it.
func inOrderOfNeed(tasks task.Set) (ordered task.Set) {
	for _, t := range tasks {
		for _, needed := range slices.Backward(t.WithNeeds()) {
			if !slices.Contains(ordered, needed) {
				ordered = append(ordered, needed)
			}
		}
	}
	return ordered
}

// pass is a post's way through one bundle, which serves all of that bundle's tasks.
type pass struct {
	*ensemble.Encoding
	outputs []model.Output
	route   bundle.Route
}

func (e *Engine) runPass(p *pass, first *task.Task, infer ensemble.Infer, all bool) (err error) {
	if all {
		p.outputs, err = infer(p.Pieces)
		return err
	}
	if p.outputs, p.route, err = p.Run(infer); err == nil && len(first.Bundle.Screens()) > 0 {
		e.observer.Settled(first.Name, p.route.LastTier)
	}
	return err
}

// encode does all the bundles first, so that a post over the limit costs no inference.
func (e *Engine) encode(ctx context.Context, models *Models, post *task.Post, tasks task.Set) (map[*bundle.Bundle]*pass, error) {
	if err := e.encoders.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer e.encoders.Release(1)
	defer e.observer.Spent(Tokenise, time.Now())
	passes, left := map[*bundle.Bundle]*pass{}, e.config.MaxTokens
	for _, t := range tasks {
		if passes[t.Bundle] != nil {
			continue
		}
		encoding, err := t.Encode(models.Model(t), post, left)
		if err != nil {
			return nil, PostError{error: err}
		}
		if left -= encoding.Tokens; left < 0 {
			return nil, PostError{error: fmt.Errorf("%w: the models would read more than the limit of %d tokens", ErrTooLong, e.config.MaxTokens)}
		}
		passes[t.Bundle] = &pass{Encoding: encoding}
	}
	return passes, nil
}

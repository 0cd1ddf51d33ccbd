package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/suasion/suasion/internal/extract"
	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline/record"
)

// badPost is an error that one post caused and that other posts will not meet.
type badPost struct {
	error
	cause record.Cause
}

// process takes an extracted post to its result. It returns an error only for
// what is not the post's fault.
func (p *Pipeline) process(ctx context.Context, models *modelSet, r record.Record, extracted extract.Post) (record.Result, error) {
	result, post, applying := triage(r, extracted, models.tasks, p.options, p.observer)
	if result.Outcome == record.Failed {
		return result, nil
	}
	found, err := p.answer(ctx, models, post, applying)
	if bad, ok := errors.AsType[badPost](err); ok {
		return failed(r, result.ID, bad), nil
	} else if err != nil {
		return record.Result{}, err
	}

	for _, t := range models.tasks {
		switch i := slices.Index(applying, t); {
		case i >= 0:
			value, err := p.message(r.Source, extracted, t.Name, t.ModelID(models.bundles), found[i])
			if err != nil {
				return failed(r, result.ID, badPost{err, record.Unreadable}), nil
			}
			p.observer.Labelled(t.Name, found[i].given)
			result.Messages = append(result.Messages, record.Message{Task: t.Name, Value: value})
		case extracted.Kind == extract.Deleted || extracted.Kind == extract.Edited:
			result.Messages = append(result.Messages, record.Message{Task: t.Name})
		}
	}
	return result, nil
}

// answer gives the answers of the tasks that apply to the post, in their order.
func (p *Pipeline) answer(ctx context.Context, models *modelSet, post *task.Post, applying []*task.Task) (answers, error) {
	if len(applying) == 0 {
		return nil, nil
	}
	key, found := models.cache.find(post)
	if found != nil {
		p.observer.Cached()
		return found, nil
	}
	predictions, err := p.read(ctx, models, post, applying)
	if err != nil {
		return nil, err
	}
	defer p.observer.Spent(Decode, time.Now())
	found = make(answers, len(applying))
	for i, t := range applying {
		if found[i], err = encodeAnswer(t.Answer(post, predictions, p.options.Task)); err != nil {
			return nil, badPost{err, record.Inference}
		}
	}
	models.cache.keep(key, found)
	return found, nil
}

func failed(r record.Record, id string, bad badPost) record.Result {
	return record.Result{Record: r, ID: id, Outcome: record.Failed, Cause: bad.cause, Reason: bad.Error()}
}

// Read runs a post through the models of some of the pipeline's tasks, each
// model once, in batches shared with all other calls. The tasks must apply to
// the post.
func (p *Pipeline) Read(ctx context.Context, post *task.Post, tasks []*task.Task) (task.Predictions, error) {
	models := p.borrow()
	defer models.users.Done()
	return p.read(ctx, models, post, tasks)
}

func (p *Pipeline) read(ctx context.Context, models *modelSet, post *task.Post, tasks []*task.Task) (task.Predictions, error) {
	predictions := task.Predictions{}
	for _, t := range tasks {
		for _, needed := range t.WithNeeds() {
			if _, done := predictions[needed.Name]; done {
				continue
			}
			m := models.byTask[needed]
			encoding, err := p.encode(ctx, needed, m, post)
			if err != nil {
				return nil, err
			}
			outputs, err := p.infer(ctx, models, encoding.Pieces)
			if err != nil {
				return nil, err
			}
			for name := range m.Bundle.Tasks { // one pass serves them all
				predictions[name] = encoding.Pool(name, outputs)
			}
		}
	}
	return predictions, nil
}

func (p *Pipeline) encode(ctx context.Context, t *task.Task, m *model.Model, post *task.Post) (*ensemble.Encoding, error) {
	if err := p.encoders.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.encoders.Release(1)
	defer p.observer.Spent(Tokenise, time.Now())
	encoding, err := t.Encode(m, post)
	if err != nil {
		return nil, badPost{err, record.Unreadable}
	}
	return encoding, nil
}

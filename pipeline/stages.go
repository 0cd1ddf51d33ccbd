package pipeline

import (
	"context"
	"errors"
	"slices"

	"github.com/suasion/suasion/pipeline/ensemble"
	"github.com/suasion/suasion/pipeline/extract"
	"github.com/suasion/suasion/pipeline/model"
	"github.com/suasion/suasion/pipeline/task"
	"github.com/suasion/suasion/record"
)

// badPost is an error that one post caused and that other posts will not meet.
type badPost struct{ error }

// process takes an extracted post to its result. It returns an error only for
// what is not the post's fault.
func (p *Pipeline) process(ctx context.Context, r record.Record, extracted extract.Post) (record.Result, error) {
	result := record.Result{Record: r, ID: extracted.ID, Outcome: record.Scored}

	post, err := task.NewPost(extracted.Text, extracted.Clarification)
	if err != nil {
		return failed(r, result.ID, err), nil
	}
	applying := slices.DeleteFunc(slices.Clone(p.tasks), func(t *task.Task) bool { return !t.Applies(post, p.options.Task) })

	readings, err := p.Read(ctx, post, applying)
	if _, bad := errors.AsType[badPost](err); bad {
		return failed(r, result.ID, err), nil
	} else if err != nil {
		return record.Result{}, err
	}

	for _, t := range p.tasks {
		switch {
		case slices.Contains(applying, t):
			value, err := p.message(result, t, t.Answer(post, readings, p.options.Task))
			if err != nil {
				return failed(r, result.ID, err), nil
			}
			result.Messages = append(result.Messages, record.Message{Task: t.Name, Value: value})
		case extracted.Deleted || extracted.Edited:
			result.Messages = append(result.Messages, record.Message{Task: t.Name})
		}
	}
	if len(applying) == 0 {
		result.Outcome, result.Reason = unscored(extracted, post)
	}
	return result, nil
}

func unscored(extracted extract.Post, post *task.Post) (record.Outcome, string) {
	switch {
	case extracted.Deleted:
		return record.Deleted, "null value"
	case extracted.Edited:
		return record.Deleted, "no task applies after the edit"
	case len(post.Text.Words) == 0 && len(post.Fillings) == 0:
		return record.Skipped, "no text"
	}
	return record.Skipped, "no task applies"
}

func failed(r record.Record, id string, cause error) record.Result {
	return record.Result{Record: r, ID: id, Outcome: record.Failed, Reason: cause.Error()}
}

// Read runs a post through the models of some of the pipeline's tasks, each
// model once, in batches shared with all other calls. The tasks must apply to
// the post.
func (p *Pipeline) Read(ctx context.Context, post *task.Post, tasks []*task.Task) (task.Readings, error) {
	type pass struct {
		encoding *ensemble.Encoding
		outputs  []model.Output
	}
	passes := map[*model.Model]pass{}
	readings := task.Readings{}
	for _, t := range tasks {
		for _, needed := range t.WithNeeds() {
			if _, done := readings[needed.Name]; done {
				continue
			}
			m := p.models[needed]
			if _, done := passes[m]; !done {
				encoding, err := p.encode(ctx, needed, post)
				if err != nil {
					return nil, err
				}
				outputs, err := p.infer(ctx, encoding.Pieces)
				if err != nil {
					return nil, err
				}
				passes[m] = pass{encoding, outputs}
			}
			readings[needed.Name] = passes[m].encoding.Pool(needed.Name, passes[m].outputs)
		}
	}
	return readings, nil
}

func (p *Pipeline) encode(ctx context.Context, t *task.Task, post *task.Post) (*ensemble.Encoding, error) {
	if err := p.encoders.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.encoders.Release(1)
	encoding, err := t.Encode(p.models[t], post)
	if err != nil {
		return nil, badPost{err}
	}
	return encoding, nil
}

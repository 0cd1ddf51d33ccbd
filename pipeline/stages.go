package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/pipeline/internal/extract"
	"github.com/suasion/suasion/pipeline/record"
)

// stages holds what a record needs besides the models. This file has the stages in the order in which a record meets them.
type stages struct {
	records     *extract.Extractor
	anyLanguage bool
	maxTokens   int
	taskOptions task.Options
	flagAbove   *float64
	observer    Observer
}

func newStages(o Options) (s stages, err error) {
	if err := o.Validate(); err != nil {
		return s, err
	}
	s.anyLanguage, s.maxTokens = o.AnyLanguage, tokenLimit(o.Input.MaxTextBytes)
	s.taskOptions = task.Options{
		OffsetUnit:    cmp.Or(text.Unit(o.OffsetUnit), text.CodePoint),
		LongTextWords: cmp.Or(o.LongTextWords, config.DefaultDiscourseMinWords),
	}
	if o.FlagAbove != nil {
		s.flagAbove = new(*o.FlagAbove)
	}
	if s.observer = o.Observer; s.observer == nil {
		s.observer = Unobserved{}
	}
	s.records, err = o.Input.extractor()
	return s, err
}

// extracted is a record with its post, or with the fault that hides the post.
type extracted struct {
	record record.Record
	post   extract.Post
	fault  error
}

func (in extracted) failed(cause record.Cause, err error) record.Result {
	return record.Result{Record: in.record, ID: in.post.ID, Outcome: record.Failed, Cause: cause, Reason: err.Error()}
}

// extract finds the post in a record. It returns an error only for what is not the record's fault.
func (s stages) extract(ctx context.Context, with *extract.Extractor, r record.Record) (extracted, error) {
	defer s.observer.Spent(Extract, time.Now())
	post, err := with.Extract(ctx, r)
	if errors.Is(err, record.ErrUnavailable) {
		return extracted{}, err
	}
	return extracted{r, post, err}, nil
}

// process takes an extracted post through the other stages. It returns an error only for what is not the post's fault.
func (p *Pipeline) process(ctx context.Context, flow *batch.Flow, models *inference.Models, in extracted) (record.Result, error) {
	result, post, applying := p.triage(in, models.Tasks)
	if result.Outcome == record.Failed {
		return result, nil
	}
	found, err := p.answer(ctx, flow, models, post, applying)
	if bad, ok := errors.AsType[inference.PostError](err); ok && !bad.InGraph {
		return in.failed(causeOfUnread(err), err), nil
	} else if ok || errors.Is(err, errUnwritable) {
		return in.failed(record.Inference, err), nil
	} else if err != nil {
		return record.Result{}, err
	}
	return p.addMessages(result, in, models.Tasks, found), nil
}

// triage normalises the post and checks its language. It gives the result so far, the post, and the tasks that apply to it.
func (s stages) triage(in extracted, tasks task.Set) (record.Result, *task.Post, task.Set) {
	if in.fault != nil {
		return in.failed(extract.CauseOf(in.fault), in.fault), nil, nil
	}
	post, err := s.normalise(in.post, tasks)
	if err != nil {
		return in.failed(causeOfUnread(err), err), nil, nil
	}
	result := record.Result{
		Record: in.record, ID: in.post.ID, Outcome: record.Scored,
		Author: in.post.Author, Fields: in.post.Fields, Replaced: in.post.Replaced, Text: in.post.Text,
	}
	applying := tasks.Where(func(t *task.Task) bool { return t.Applies(post, s.taskOptions) })
	if len(applying) == 0 {
		result.Outcome, result.Cause = unscored(in.record, in.post, post)
	} else if !s.anyLanguage && s.isForeign(post, in.post.Languages) {
		applying, result.Outcome, result.Cause = nil, record.Skipped, record.Foreign
	}
	result.Reason = string(result.Cause)
	if result.Cause == record.Foreign || in.post.Kind.IsAccountEvent() {
		result = listed(result, in)
	}
	return result, post, applying
}

func (s stages) normalise(found extract.Post, tasks task.Set) (*task.Post, error) {
	defer s.observer.Spent(Normalise, time.Now())
	post, err := task.NewPost(found.Text, found.Clarification)
	if err == nil {
		err = checkNormalSize(post, s.maxTokens)
	}
	gradesEdits := func(t *task.Task) bool { return t.AppliesTo == bundle.Fillers }
	if err == nil && found.Previous != nil && slices.ContainsFunc(tasks, gradesEdits) {
		err = post.AddEdit(*found.Previous)
	}
	return post, err
}

func (s stages) isForeign(post *task.Post, tags []string) bool {
	defer s.observer.Spent(Language, time.Now())
	return post.IsForeign(tags)
}

// answer has the engine tokenise, batch, infer and pool, and then decodes. A recent text skips all that.
func (p *Pipeline) answer(ctx context.Context, flow *batch.Flow, models *inference.Models, post *task.Post, applying task.Set) (answers, error) {
	if len(applying) == 0 {
		return nil, nil
	}
	key, found := p.cache.find(models.Generation, post)
	if found != nil {
		p.observer.Cached()
		return found, nil
	}
	predictions, err := p.engine.Predict(ctx, flow, models, post, applying)
	if err != nil {
		return nil, err
	}
	defer p.observer.Spent(Decode, time.Now())
	found = make(answers, len(applying))
	for i, t := range applying {
		if found[i], err = encodeAnswer(t, t.Answer(post, predictions, p.taskOptions)); err != nil {
			return nil, err
		}
	}
	p.cache.keep(key, found)
	return found, nil
}

// addMessages gives each task its answer's message. After an edit or a deletion, a task with no answer
// gets a tombstone, and so does the list of skipped posts unless the post is on it.
func (s stages) addMessages(result record.Result, in extracted, tasks task.Set, found answers) record.Result {
	replaces := in.post.Kind == extract.Deleted || in.post.Kind == extract.Edited
	result.Priority = found.priority()
	for _, t := range tasks {
		switch i := slices.IndexFunc(found, func(a encodedAnswer) bool { return a.task == t.Name }); {
		case i >= 0:
			value, err := s.message(result, in, t, found[i])
			if err != nil {
				return in.failed(record.Unreadable, err)
			}
			s.observer.Labelled(t.Name, found[i].labels)
			result.Messages = append(result.Messages, record.Message{Task: t.Name, Value: value})
		case replaces:
			result.Messages = append(result.Messages, record.Message{Task: t.Name})
		}
	}
	if err := s.addFlag(&result, replaces); err != nil {
		return in.failed(record.Unreadable, err)
	}
	if replaces && result.Cause != record.Foreign {
		result.Messages = append(result.Messages, record.Message{Task: record.SkippedList})
	}
	if len(in.post.Replaced) > 0 {
		result.Messages = append(result.Messages, replacedTombstones(in.post.Replaced, s.outputs(tasks))...)
	}
	return result
}

// unscored says why no task applies to a post.
func unscored(r record.Record, extracted extract.Post, post *task.Post) (record.Outcome, record.Cause) {
	switch {
	case r.Value == nil:
		return record.Deleted, record.NullValue
	case extracted.Kind == extract.Deleted:
		return record.Deleted, record.DeletionEvent
	case extracted.Kind == extract.Edited:
		return record.Deleted, record.NoTask
	case extracted.Kind == extract.NotAPost:
		return record.Skipped, record.NotAPost
	case extracted.Kind == extract.Control:
		return record.Skipped, record.ControlFrame
	case extracted.Kind == extract.AccountRemoved:
		return record.Deleted, record.AccountRemoved
	case extracted.Kind == extract.AccountHidden:
		return record.Skipped, record.AccountHidden
	case extracted.Kind == extract.AccountRestored:
		return record.Skipped, record.AccountRestored
	case post.Text.IsBlank() && len(post.Fillings) == 0:
		return record.Skipped, record.NoText
	}
	return record.Skipped, record.NoTask
}

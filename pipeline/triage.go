package pipeline

import (
	"slices"
	"time"

	"github.com/suasion/suasion/internal/extract"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline/record"
)

// Foresee gives the outcome that the tasks would bring a post to, if no model failed on it.
func Foresee(r record.Record, extracted extract.Post, tasks []*task.Task, options Options) record.Result {
	result, _, _ := triage(r, extracted, tasks, options, Unobserved{})
	return result
}

// triage is all that comes before the models. It gives the result so far, the post, and the tasks that apply to it.
func triage(r record.Record, extracted extract.Post, tasks []*task.Task, options Options, observer Observer) (record.Result, *task.Post, []*task.Task) {
	result := record.Result{Record: r, ID: extracted.ID, Outcome: record.Scored, Text: extracted.Text}

	started := time.Now()
	post, err := task.NewPost(extracted.Text, extracted.Clarification)
	if err == nil && extracted.Previous != nil && slices.Contains(tasks, task.Plausibility) {
		err = post.AddEdit(*extracted.Previous)
	}
	observer.Spent(Normalise, started)
	if err != nil {
		return failed(r, result.ID, badPost{err, record.Unreadable}), nil, nil
	}

	applying := slices.DeleteFunc(slices.Clone(tasks), func(t *task.Task) bool { return !t.Applies(post, options.Task) })
	if len(applying) == 0 {
		result.Outcome, result.Cause = unscored(r, extracted, post)
	} else if !options.AnyLanguage && isForeign(post, extracted.Languages, observer) {
		listing, err := foreignMessage(r.Source, extracted)
		if err != nil {
			return failed(r, result.ID, badPost{err, record.Unreadable}), nil, nil
		}
		applying, result.Outcome, result.Cause = nil, record.Skipped, record.Foreign
		result.Messages = []record.Message{{Task: record.SkippedList, Value: listing}}
	}
	result.Reason = string(result.Cause)
	return result, post, applying
}

func isForeign(post *task.Post, tags []string, observer Observer) bool {
	defer observer.Spent(Language, time.Now())
	return post.IsForeign(tags)
}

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
	case post.Text.IsBlank() && len(post.Fillings) == 0:
		return record.Skipped, record.NoText
	}
	return record.Skipped, record.NoTask
}

package pipeline

import (
	"context"

	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline/record"
)

// DryRun takes records through the stages before the models, to try out Options.Input.
type DryRun struct {
	stages
	tasks task.Set
}

// Preview is what Stream would make of a record, if no model failed on it. It has no Messages.
type Preview struct {
	record.Result
	// Clarification is the sentence with a blank, if the record has one.
	Clarification string
}

// NewDryRun reads only the models' manifests. If it cannot, it assumes the
// standard tasks, since that is no fault of the records.
func NewDryRun(options Options) (*DryRun, error) {
	options.Observer = nil
	s, err := newStages(options)
	if err != nil {
		return nil, err
	}
	tasks, err := task.OpenSet(inference.Runtime(options.Runtime).FindModels(options.Models)...)
	if err == nil {
		tasks, err = tasks.Select(options.Tasks)
	}
	if err != nil {
		for _, name := range bundle.StandardTasks {
			tasks = append(tasks, &task.Task{Name: name, Spec: bundle.Spec{}.WithDefaults(name)})
		}
	}
	return &DryRun{s, tasks}, nil
}

// Try fails only with record.ErrUnavailable. A bad record is a Failed result.
func (d *DryRun) Try(ctx context.Context, r record.Record) (Preview, error) {
	in, err := d.extract(ctx, d.records, r)
	if err != nil {
		return Preview{}, err
	}
	var preview Preview
	preview.Result, _, _ = d.triage(in, d.tasks)
	preview.Messages = nil
	if c := in.post.Clarification; c != nil {
		preview.Clarification = c.Sentence
	}
	return preview, nil
}

package pipeline

import (
	"slices"

	"github.com/suasion/suasion/internal/task"
)

// Task describes one question that the models answer.
type Task struct {
	// Name is the key of its answer, and the end of its topic's name.
	Name string
	// Kind is "multi-label", "spans" or "ordinal". It decides which fields of an Answer are set.
	Kind string
	// AppliesTo is "text", "long-text" or "fillers".
	AppliesTo string
	Labels    []string
	// Model is the "model" of its messages: a name, and a hash of all that decides the answers.
	Model string
	// Bundle is the folder of its model, and Terms is that model's terms of use.
	Bundle, Terms string
}

// Tasks lists the tasks that the pipeline runs, in the order of a record's messages.
func (p *Pipeline) Tasks() []Task { return describe(p.engine.Tasks()) }

// TaskNames gives the names of Tasks.
func (p *Pipeline) TaskNames() []string { return p.engine.Tasks().Names() }

func describe(tasks task.Set) []Task {
	described := make([]Task, len(tasks))
	for i, t := range tasks {
		described[i] = Task{
			Name: t.Name, Kind: string(t.Kind), AppliesTo: string(t.AppliesTo), Labels: slices.Clone(t.Head().Labels),
			Model: t.ModelID(), Bundle: t.Bundle.Dir, Terms: t.Bundle.TermsOfUse(),
		}
	}
	return described
}

package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// Kind is the form of a task's answer. Decoding, evaluation and training follow it.
type Kind string

// The kinds.
const (
	MultiLabelKind Kind = "multi-label"
	SpansKind      Kind = "spans"
	OrdinalKind    Kind = "ordinal"
)

// Subject is the part of a post that a task applies to.
type Subject string

// The subjects. LongText has at least discourse_min_words. Fillers are those of
// a clarification, and the phrases that an edit inserted.
const (
	Text     Subject = "text"
	LongText Subject = "long-text"
	Fillers  Subject = "fillers"
)

// Spec says what a task is.
type Spec struct {
	Kind      Kind    `json:"kind,omitempty"`
	AppliesTo Subject `json:"applies_to,omitempty"`
	// Locates names a multi-label task. Spans are then found only for the labels that it predicts.
	Locates string `json:"locates,omitempty"`
}

// The standard tasks, whose names imply their Spec.
const (
	Techniques   = "techniques"
	Spans        = "spans"
	Discourse    = "discourse"
	Plausibility = "plausibility"
)

// StandardTasks is in the order in which a record's messages are published.
var StandardTasks = []string{Techniques, Spans, Discourse, Plausibility}

var standardSpecs = map[string]Spec{
	Techniques:   {MultiLabelKind, Text, ""},
	Spans:        {SpansKind, Text, Techniques},
	Discourse:    {SpansKind, LongText, ""},
	Plausibility: {OrdinalKind, Fillers, ""},
}

// WithDefaults fills in what a manifest may leave out for the task of that name.
// The manifest itself keeps its gaps, so that its hash stays the same.
func (s Spec) WithDefaults(task string) Spec {
	standard := standardSpecs[task]
	return Spec{cmp.Or(s.Kind, standard.Kind), cmp.Or(s.AppliesTo, standard.AppliesTo, Text), cmp.Or(s.Locates, standard.Locates)}
}

// SpecOf gives the whole Spec of one of the manifest's tasks.
func (m *Manifest) SpecOf(task string) Spec { return m.Tasks[task].WithDefaults(task) }

// HasKind reports whether any of the manifest's tasks is of that kind.
func (m *Manifest) HasKind(kind Kind) bool {
	return slices.ContainsFunc(m.TaskNames(), func(task string) bool { return m.SpecOf(task).Kind == kind })
}

// A task's name has no dot, so that PREFIX.NAME cannot be a topic of another prefix.
var taskName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)

// reservedNames are other topics' suffixes, a message's common fields, and a graph's inputs.
var reservedNames = []string{
	"dead", "skipped", "flagged", "replay",
	"schema", "id", "outcome", "reason", "author", "source", "fields", "text", "text_omitted", "priority",
	"input_ids", "attention_mask", "token_type_ids", "focus_mask",
}

// CheckTaskName refuses a name that could not end a topic's name and name a graph's output.
func CheckTaskName(name string) error {
	switch {
	case !taskName.MatchString(name):
		return errors.New("a task's name is a lower-case letter and then at most 63 more, or digits, hyphens or underscores")
	case slices.Contains(reservedNames, name):
		return errors.New("that name is reserved, so no task can have it")
	}
	return nil
}

func (s Spec) validate(task string) error {
	switch standard, isStandard := standardSpecs[task]; {
	case isStandard && s != standard:
		return errors.New("its name fixes its kind, applies_to and locates, so leave them out or choose another name")
	case !slices.Contains([]Kind{MultiLabelKind, SpansKind, OrdinalKind}, s.Kind):
		return fmt.Errorf("kind is %q: it must be multi-label, spans or ordinal", s.Kind)
	case !slices.Contains([]Subject{Text, LongText, Fillers}, s.AppliesTo):
		return fmt.Errorf("applies_to is %q: it must be text, long-text or fillers", s.AppliesTo)
	case s.AppliesTo == Fillers && s.Kind != OrdinalKind:
		return errors.New("only an ordinal task applies to fillers")
	case s.Locates != "" && s.Kind != SpansKind:
		return errors.New("only a task of the kind spans locates another")
	}
	return nil
}

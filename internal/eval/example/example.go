// Package example defines labelled examples and their files.
package example

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
)

// Example is a post with the right answers for some tasks. A nil list means
// that the task was not labelled, and an empty one that there was nothing to find.
type Example struct {
	ID     string   `json:"id,omitempty"`
	Text   string   `json:"text,omitempty"`
	Labels []string `json:"labels,omitzero"`
	Spans  []Span   `json:"spans,omitzero"`
	// Unknown lists techniques that the source could not tell. They count
	// neither as present nor as absent.
	Unknown       []string            `json:"unknown,omitempty"`
	Discourse     []Span              `json:"discourse,omitzero"`
	Clarification *task.Clarification `json:"clarification,omitempty"`
	Grades        []Grade             `json:"grades,omitzero"`
	// Tasks holds the answers for all but the standard tasks, which have the fields above.
	Tasks map[string]*Gold `json:"tasks,omitempty"`
	// Add and Remove take the place of Labels in a correction that speaks of only some labels.
	Add    []string `json:"add,omitempty"`
	Remove []string `json:"remove,omitempty"`

	// Line and Post are set by Read. In a JSON array, Line is the place among the examples.
	Line int        `json:"-"`
	Post *task.Post `json:"-"`
}

// Span is a labelled, half-open range of code points.
type Span struct {
	Label string `json:"label"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// UnmarshalJSON takes an offset of 8.0, as data frames write it. It refuses a missing or null start, which would pass for 0.
func (s *Span) UnmarshalJSON(content []byte) error {
	var span struct {
		Label string
		Start *float64
		End   float64
	}
	isOffset := func(n float64) bool { return n == float64(int32(n)) }
	switch err := strictDecoder(content).Decode(&span); {
	case err != nil:
		return err
	case span.Start == nil:
		return errors.New("a span has no start")
	case !isOffset(*span.Start) || !isOffset(span.End):
		return fmt.Errorf("a span's offsets are %g and %g: they must be whole numbers", *span.Start, span.End)
	}
	*s = Span{span.Label, int(*span.Start), int(span.End)}
	return nil
}

// Grade is the right class and score of one filler, or of a text.
type Grade struct {
	Label string  `json:"label"`
	Score float64 `json:"score"`
}

// IsPartial reports whether it adds or removes labels.
func (e *Example) IsPartial() bool { return len(e.Add)+len(e.Remove) > 0 }

// Words gives the range of words that each span touches.
func (e *Example) Words(spans []Span) []text.Range {
	offsets := text.ByteOffsets(e.Text)
	words := make([]text.Range, len(spans))
	for i, span := range spans {
		words[i] = e.Post.Text.WordsIn(text.Range{Start: offsets[span.Start], End: offsets[span.End]})
	}
	return words
}

// strictDecoder refuses unknown fields, so that a misspelt one is not taken for a missing one.
func strictDecoder(content []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	return decoder
}

func (e *Example) prepare() (err error) {
	if e.Post, err = task.NewPost(e.Text, e.Clarification); err != nil {
		return err
	}
	if e.Labels == nil && e.Spans != nil {
		e.Labels = LabelsOf(e.Spans)
	}
	if err := e.CheckGrades(e.Grades, bundle.Fillers); err != nil {
		return err
	}
	if err := cmp.Or(e.validate(Gold{Labels: e.Labels, Spans: e.Spans, Grades: e.Grades}), e.validate(Gold{Spans: e.Discourse})); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(e.Tasks)) {
		gold := e.Tasks[name]
		switch {
		case slices.Contains(bundle.StandardTasks, name):
			return fmt.Errorf(`%s has fields of its own, so it does not go under "tasks"`, name)
		case gold == nil:
			continue
		case gold.Labels == nil && gold.Spans != nil:
			gold.Labels = LabelsOf(gold.Spans)
		}
		if err := e.validate(*gold); err != nil {
			return fmt.Errorf("task %q: %w", name, err)
		}
	}
	return nil
}

// LabelsOf lists the spans' labels once each, sorted. It is never nil.
func LabelsOf(spans []Span) []string {
	labels := make([]string, len(spans))
	for i, span := range spans {
		labels[i] = span.Label
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

package example

import (
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// Gold is an example's right answer for one task, in the field of the task's kind.
// A multi-label task's may also have the spans that show its labels.
type Gold struct {
	Labels []string `json:"labels,omitzero"`
	Spans  []Span   `json:"spans,omitzero"`
	// Grades has one for each filler, or one for the text.
	Grades []Grade `json:"grades,omitzero"`
	// Unknown lists labels that count neither as present nor as absent.
	Unknown []string `json:"unknown,omitempty"`
}

// GoldFor gives the right answer for a task. One that locates another shares that task's.
func (e *Example) GoldFor(t *task.Task) Gold {
	switch name := cmp.Or(t.Locates, t.Name); name {
	case bundle.Techniques:
		return Gold{Labels: e.Labels, Spans: e.Spans, Unknown: e.Unknown}
	case bundle.Discourse:
		return Gold{Spans: e.Discourse, Unknown: e.Unknown}
	case bundle.Plausibility:
		return Gold{Grades: e.Grades}
	default:
		return *cmp.Or(e.Tasks[name], &Gold{})
	}
}

// CheckGrades refuses grades, unless they are nil, that do not match the things graded one to one.
func (e *Example) CheckGrades(grades []Grade, of bundle.Subject) error {
	switch {
	case grades == nil:
		return nil
	case of == bundle.Fillers && len(grades) != len(e.Post.Fillings):
		return fmt.Errorf("there are %d grades for %d fillers", len(grades), len(e.Post.Fillings))
	case of != bundle.Fillers && len(grades) != 1:
		return fmt.Errorf("there are %d grades for one text", len(grades))
	case of != bundle.Fillers && e.Post.Text.IsBlank():
		return errNoText
	}
	return nil
}

var errNoText = errors.New("it is labelled but has no text")

func (e *Example) validate(gold Gold) error {
	length := utf8.RuneCountInString(e.Text)
	for _, span := range gold.Spans {
		if span.Start < 0 || span.Start >= span.End || span.End > length {
			return fmt.Errorf("span %d to %d is empty or lies outside the text's %d code points", span.Start, span.End, length)
		}
	}
	for _, grade := range gold.Grades {
		if grade.Score < 1 || grade.Score > 5 {
			return fmt.Errorf("score %g is not from 1 to 5", grade.Score)
		}
	}
	if (gold.Labels != nil || gold.Spans != nil) && e.Post.Text.IsBlank() {
		return errNoText
	}
	return nil
}

package eval

import (
	"fmt"
	"slices"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
)

// What a sequence's targets say about a technique.
const (
	unknown = -1
	absent  = 0
	present = 1
)

// TrainingSequence is a sequence exactly as serving would build it, with its targets.
// Labels are indices into the manifest's lists, and words count from the sequence's first.
type TrainingSequence struct {
	Line     int     `json:"line"`
	IDs      []int32 `json:"input_ids"`
	Segments []int32 `json:"token_type_ids"`
	Words    []int   `json:"words,omitempty"`
	Focus    []int   `json:"focus,omitempty"`
	// Targets has an entry for each task that the example is labelled for.
	Targets map[string]any `json:"targets"`
}

type spanTargets struct {
	// Spans holds label, first word and end word.
	Spans   [][3]int `json:"spans"`
	Unknown []int    `json:"unknown"`
}

type gradeTarget struct {
	Label int     `json:"label"`
	Score float64 `json:"score"`
}

// Encode gives the sequences of an example for some of a model's tasks.
func Encode(m *model.Model, tasks []*task.Task, e *example.Example) ([]TrainingSequence, error) {
	tasks = labelledFor(e, tasks)
	encoding, err := tasks[0].Encode(m, e.Post)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", e.Line, err)
	}
	sequences := make([]TrainingSequence, len(encoding.Pieces))
	for i, piece := range encoding.Pieces {
		sequence := TrainingSequence{
			Line: e.Line,
			IDs:  piece.Sequence.IDs, Segments: piece.Sequence.Segments, Targets: map[string]any{},
		}
		var shown text.Range
		sequence.Words, shown = renumber(piece.Words)
		for _, t := range tasks {
			labels := m.Bundle.Tasks[t.Name].Labels
			switch t.Name {
			case bundle.Techniques:
				sequence.Targets[t.Name] = techniqueTargets(e, labels, shown)
			case bundle.Spans:
				sequence.Targets[t.Name] = spansShown(e, e.Spans, labels, shown)
			case bundle.Discourse:
				sequence.Targets[t.Name] = spansShown(e, e.Discourse, labels, shown)
			case bundle.Plausibility:
				grade := e.Grades[piece.Unit]
				sequence.Focus = []int{piece.Sequence.Focus.Start, piece.Sequence.Focus.End}
				sequence.Targets[t.Name] = gradeTarget{slices.Index(labels, grade.Label), grade.Score}
			}
		}
		sequences[i] = sequence
	}
	return sequences, nil
}

// renumber counts a sequence's words from 0, and gives the range of the text that they are.
func renumber(words []int) ([]int, text.Range) {
	var shown text.Range
	words = slices.Clone(words)
	for i, word := range words {
		if word == ensemble.NoWord {
			continue
		}
		if shown.Len() == 0 {
			shown.Start = word
		}
		shown.End, words[i] = word+1, word-shown.Start
	}
	return words, shown
}

// techniqueTargets gives a sequence of a longer text only the labels whose spans it
// shows. A label with no span could be anywhere, so every sequence gets it.
func techniqueTargets(e *example.Example, labels []string, shown text.Range) []int {
	words := e.Words(e.Spans)
	targets := make([]int, len(labels))
	for k, label := range labels {
		located, inSequence := false, false
		for i, span := range e.Spans {
			if span.Label == label {
				located, inSequence = true, inSequence || words[i].Overlap(shown) > 0
			}
		}
		switch {
		case slices.Contains(e.Labels, label) && (inSequence || !located):
			targets[k] = present
		case slices.Contains(e.Unknown, label):
			targets[k] = unknown
		default:
			targets[k] = absent
		}
	}
	return targets
}

func spansShown(e *example.Example, spans []example.Span, labels []string, shown text.Range) spanTargets {
	targets := spanTargets{Spans: [][3]int{}, Unknown: []int{}}
	for i, words := range e.Words(spans) {
		if words.Overlap(shown) > 0 {
			start, end := max(words.Start, shown.Start), min(words.End, shown.End)
			targets.Spans = append(targets.Spans, [3]int{slices.Index(labels, spans[i].Label), start - shown.Start, end - shown.Start})
		}
	}
	for k, label := range labels {
		if slices.Contains(e.Unknown, label) {
			targets.Unknown = append(targets.Unknown, k)
		}
	}
	return targets
}

package eval

import (
	"fmt"
	"math"
	"slices"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
)

// What a sequence's targets say about a label.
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

// Encode gives the sequences of an example for some of a model's tasks. They are the ensemble's, with no second copy for a screen.
func Encode(m *model.Model, tasks task.Set, e *example.Example) ([]TrainingSequence, error) {
	tasks = labelledFor(e, tasks)
	encoding, err := tasks[0].Encode(m, e.Post, math.MaxInt)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", e.Line, err)
	}
	pieces := slices.DeleteFunc(encoding.Pieces, func(piece ensemble.Piece) bool { return piece.Member.Weight == 0 })
	sequences := make([]TrainingSequence, len(pieces))
	for i, piece := range pieces {
		sequence := TrainingSequence{
			Line: e.Line,
			IDs:  piece.Sequence.IDs, Segments: piece.Sequence.Segments, Targets: map[string]any{},
		}
		var shown text.Range
		sequence.Words, shown = renumber(piece.Words)
		if m.Bundle.HasKind(bundle.OrdinalKind) {
			sequence.Focus = []int{piece.Sequence.Focus.Start, piece.Sequence.Focus.End}
		}
		for _, t := range tasks {
			gold, labels := e.GoldFor(t), t.Head().Labels
			switch t.Kind {
			case bundle.MultiLabelKind:
				sequence.Targets[t.Name] = labelTargets(e, gold, labels, shown)
			case bundle.SpansKind:
				sequence.Targets[t.Name] = spansShown(e, gold, labels, shown)
			case bundle.OrdinalKind:
				grade := gold.Grades[0] // every part of a text gets the text's
				if t.AppliesTo == bundle.Fillers {
					grade = gold.Grades[piece.Unit]
				}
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

// labelTargets gives a sequence of a longer text only the labels whose spans it
// shows. A label with no span could be anywhere, so every sequence gets it.
func labelTargets(e *example.Example, gold example.Gold, labels []string, shown text.Range) []int {
	words := e.Words(gold.Spans)
	targets := make([]int, len(labels))
	for k, label := range labels {
		located, inSequence := false, false
		for i, span := range gold.Spans {
			if span.Label == label {
				located, inSequence = true, inSequence || words[i].Overlap(shown) > 0
			}
		}
		switch {
		case slices.Contains(gold.Labels, label) && (inSequence || !located):
			targets[k] = present
		case slices.Contains(gold.Unknown, label):
			targets[k] = unknown
		default:
			targets[k] = absent
		}
	}
	return targets
}

func spansShown(e *example.Example, gold example.Gold, labels []string, shown text.Range) spanTargets {
	targets := spanTargets{Spans: [][3]int{}, Unknown: []int{}}
	for i, words := range e.Words(gold.Spans) {
		if words.Overlap(shown) > 0 {
			start, end := max(words.Start, shown.Start), min(words.End, shown.End)
			targets.Spans = append(targets.Spans, [3]int{slices.Index(labels, gold.Spans[i].Label), start - shown.Start, end - shown.Start})
		}
	}
	for k, label := range labels {
		if slices.Contains(gold.Unknown, label) {
			targets.Unknown = append(targets.Unknown, k)
		}
	}
	return targets
}

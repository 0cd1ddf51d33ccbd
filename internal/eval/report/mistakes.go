package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/suasion/suasion/internal/eval"
	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/task"
)

// side is a text as the examples, or as the model, would have it.
type side struct {
	Pieces []piece
	Notes  []note
}

// piece is a stretch of text within the same spans. Ending names those that end with it.
type piece struct {
	Text, Ending string
	Marked       bool
}

type note struct {
	Text    string
	Differs bool
}

// compare gives the right answer and then the model's.
func compare(m eval.Mistake) (sides [2]side) {
	right, predicted := &sides[0], &sides[1]
	switch answer := m.Answer.(type) {
	case task.LabelsAnswer:
		right.Pieces = highlight(m.Text, m.Gold.Spans)
		for _, label := range m.Gold.Labels {
			right.Notes = append(right.Notes, note{fmt.Sprintf("%s %.2f", label, answer.Scores[label]), !slices.Contains(answer.Labels, label)})
		}
		for _, label := range answer.Labels {
			predicted.Notes = append(predicted.Notes, note{fmt.Sprintf("%s %.2f", label, answer.Scores[label]), !slices.Contains(m.Gold.Labels, label)})
		}
	case task.SpansAnswer:
		var found []example.Span
		for _, s := range answer.Spans {
			found = append(found, example.Span{Label: fmt.Sprintf("%s %.2f", s.Label, s.Score), Start: s.Start, End: s.End})
		}
		right.Pieces, predicted.Pieces = highlight(m.Text, m.Gold.Spans), highlight(m.Text, found)
	case task.Grade:
		gold := m.Gold.Grades[0]
		right.Pieces = []piece{{Text: m.Text}}
		right.Notes = []note{{Text: fmt.Sprintf("%s %.1f", gold.Label, gold.Score)}}
		predicted.Notes = []note{{fmt.Sprintf("%s %.1f", answer.Label, answer.Score), answer.Label != gold.Label}}
	case task.FillersAnswer:
		c := m.Clarification
		right.Pieces = []piece{{Text: c.Before + " "}, {Text: c.Sentence, Marked: true}, {Text: " " + c.After}}
		for i, grade := range answer.Fillers {
			gold := m.Gold.Grades[i]
			right.Notes = append(right.Notes, note{Text: fmt.Sprintf("%s: %s %.1f", grade.Text, gold.Label, gold.Score)})
			predicted.Notes = append(predicted.Notes, note{fmt.Sprintf("%s: %s %.1f", grade.Text, grade.Label, grade.Score), grade.Label != gold.Label})
		}
	}
	return sides
}

// highlight cuts the text wherever a span starts or ends, since spans may overlap.
func highlight(text string, spans []example.Span) (pieces []piece) {
	runes := []rune(text)
	cuts := []int{0, len(runes)}
	for _, s := range spans {
		cuts = append(cuts, s.Start, s.End)
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i, end := range cuts[1:] {
		p := piece{Text: string(runes[cuts[i]:end])}
		var ending []string
		for _, s := range spans {
			p.Marked = p.Marked || s.Start < end && end <= s.End
			if s.End == end {
				ending = append(ending, s.Label)
			}
		}
		p.Ending = strings.Join(ending, " · ")
		pieces = append(pieces, p)
	}
	return pieces
}

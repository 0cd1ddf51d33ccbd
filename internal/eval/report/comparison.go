package report

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/suasion/suasion/internal/eval/comparison"
	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/pipeline"
)

// RenderComparison gives the page for two sets of models.
func RenderComparison(facts []comparison.Fact, tasks []*comparison.Task, lists []comparison.List) ([]byte, error) {
	var content bytes.Buffer
	err := pages.ExecuteTemplate(&content, "comparison.html", map[string]any{"Facts": facts, "Tasks": tasks, "Lists": lists})
	return content.Bytes(), err
}

// sides gives a post as A has it, and then as B has it.
func sides(post *comparison.Post, tasks []*comparison.Task) (shown [2]side) {
	for i := range shown {
		var spans []example.Span
		for _, t := range tasks {
			own, other := post.Answers[i][t.Name], post.Answers[1-i][t.Name]
			shown[i].Notes = append(shown[i].Notes, notesOn(own, other)...)
			for _, s := range own.Spans {
				spans = append(spans, example.Span{Label: s.Label, Start: s.Start, End: s.End})
			}
		}
		shown[i].Pieces = highlight(post.Text, spans)
	}
	return shown
}

// notesOn lists one side's labels and grades, and its scores for the labels that only the other gives.
func notesOn(own, other pipeline.Answer) (notes []note) {
	for _, label := range own.Labels {
		notes = append(notes, note{fmt.Sprintf("%s %.2f", label, own.Scores[label]), !slices.Contains(other.Labels, label)})
	}
	for _, label := range other.Labels {
		if score, known := own.Scores[label]; known && !slices.Contains(own.Labels, label) {
			notes = append(notes, note{Text: fmt.Sprintf("not given: %s %.2f", label, score)})
		}
	}
	if own.Label != "" {
		notes = append(notes, note{fmt.Sprintf("%s: %s %.1f", own.Task, own.Label, own.Score), own.Label != other.Label})
	}
	for i, filler := range own.Fillers {
		differs := i >= len(other.Fillers) || filler.Label != other.Fillers[i].Label
		notes = append(notes, note{fmt.Sprintf("%s %.1f: %s", filler.Label, filler.Score, filler.Text), differs})
	}
	return notes
}

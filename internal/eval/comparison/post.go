package comparison

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// gradeRange is from a grade's lowest score to its highest.
const gradeRange = 4

// Post is a post that both sides scored.
type Post struct {
	ID, Text string
	// Answers holds each side's answers by task. Their offsets count code points.
	Answers [2]map[string]pipeline.Answer
	// Ranked says whether there is a Priority.
	Ranked   bool
	Priority [2]float64
	Changes  []Change

	author  string
	source  record.Source
	isEdit  bool
	flagged [2]bool
	// regraded says that an ordinal task gave another grade.
	regraded bool
	// size is the sum of the tasks' distances.
	size float64
}

// Change is a label that only one side gives.
type Change struct {
	Label  string
	Gained bool
}

// newPost gives nil unless both sides scored the record.
func newPost(results [2]record.Result) (*Post, error) {
	a := results[A]
	if a.Outcome != record.Scored || results[B].Outcome != record.Scored {
		return nil, nil
	}
	p := &Post{ID: a.ID, Text: a.Text, author: a.Author, source: a.Record.Source, isEdit: isEdit(a)}
	p.source.Ack = nil
	for i, result := range results {
		p.Answers[i], p.flagged[i] = map[string]pipeline.Answer{}, result.Flag() != nil
		if result.Priority != nil {
			p.Ranked, p.Priority[i] = true, *result.Priority
		}
		for _, message := range result.Messages {
			if !message.IsAnswer() {
				continue
			}
			var answer pipeline.Answer
			if err := json.Unmarshal(message.Value, &answer); err != nil {
				return nil, err
			}
			p.Answers[i][message.Task] = answer
		}
	}
	return p, nil
}

// isEdit knows an edit by the tombstones that it gives for its own id.
func isEdit(result record.Result) bool {
	return slices.ContainsFunc(result.Messages, func(m record.Message) bool { return m.Value == nil && m.Key == "" })
}

// note keeps a change once, though both a label's task and that of its spans have it.
func (p *Post) note(change Change) {
	if !slices.Contains(p.Changes, change) {
		p.Changes = append(p.Changes, change)
	}
}

// labelsOf lists the labels in an answer of any kind, perhaps more than once.
func labelsOf(answer pipeline.Answer) []string {
	labels := slices.Clone(answer.Labels)
	for _, span := range answer.Spans {
		labels = append(labels, span.Label)
	}
	for _, grade := range gradesOf(answer) {
		labels = append(labels, grade.Label)
	}
	return labels
}

func gradesOf(answer pipeline.Answer) (grades []pipeline.Grade) {
	if answer.Label != "" {
		return []pipeline.Grade{answer.Grade}
	}
	for _, filler := range answer.Fillers {
		grades = append(grades, filler.Grade)
	}
	return grades
}

// distance measures how far two answers of a task are apart. A score counts only where it changes a label.
func distance(a, b pipeline.Answer) (size float64, differs bool) {
	for _, label := range slices.Concat(a.Labels, b.Labels) {
		if slices.Contains(a.Labels, label) != slices.Contains(b.Labels, label) {
			size, differs = size+math.Abs(a.Scores[label]-b.Scores[label]), true
		}
	}
	ofA, ofB := gradesOf(a), gradesOf(b)
	for i := range min(len(ofA), len(ofB)) {
		if ofA[i].Label != ofB[i].Label {
			size, differs = size+math.Abs(ofA[i].Score-ofB[i].Score)/gradeRange, true
		}
	}
	apart := unshared(a.Spans, b.Spans)
	return size + apart, differs || apart > 0
}

// unshared is the share of the spans' characters that the other side does not give the same label.
func unshared(a, b []pipeline.Span) float64 {
	total, shared := 0, 0
	for _, span := range slices.Concat(a, b) {
		total += span.End - span.Start
	}
	for _, x := range a {
		for _, y := range b {
			if x.Label == y.Label {
				shared += 2 * max(0, min(x.End, y.End)-max(x.Start, y.Start))
			}
		}
	}
	return float64(max(0, total-shared)) / float64(max(1, total))
}

package task

import (
	"github.com/suasion/suasion/internal/model/bundle"
)

// Grade is the likeliest of an ordinal task's classes, and a score from 1 to 5.
// It is the whole answer of one that applies to text.
type Grade struct {
	Label         string             `json:"label"`
	Score         float64            `json:"score"`
	Probabilities map[string]float64 `json:"probabilities"`
}

// PredictedLabels implements Answer.
func (g Grade) PredictedLabels() []string { return []string{g.Label} }

// HasOffsets implements Answer.
func (Grade) HasOffsets() bool { return false }

// FillersAnswer holds a grade for each filler, in the input's order.
type FillersAnswer struct {
	Fillers []Filler `json:"fillers"`
	OfEdit  bool     `json:"-"`
}

// Filler is a graded filler. Only one that an edit inserted has offsets.
type Filler struct {
	Text  string `json:"text"`
	Start *int   `json:"start,omitempty"`
	End   *int   `json:"end,omitempty"`
	Grade
}

// PredictedLabels implements Answer.
func (a FillersAnswer) PredictedLabels() (labels []string) {
	for _, filler := range a.Fillers {
		labels = append(labels, filler.Label)
	}
	return labels
}

// HasOffsets implements Answer.
func (a FillersAnswer) HasOffsets() bool { return a.OfEdit }

// GradesOf gives the grades in an ordinal task's answer.
func GradesOf(answer Answer) (grades []Grade) {
	if whole, ok := answer.(Grade); ok {
		return []Grade{whole}
	}
	for _, filler := range answer.(FillersAnswer).Fillers {
		grades = append(grades, filler.Grade)
	}
	return grades
}

// gradeFillers grades each filler of a clarification, and each short phrase that an edit inserted.
func (t *Task) gradeFillers(post *Post, predictions Predictions, options Options) FillersAnswer {
	answer := FillersAnswer{Fillers: make([]Filler, len(post.Fillings)), OfEdit: post.Inserted != nil}
	for i, filling := range post.Fillings {
		answer.Fillers[i] = Filler{Text: filling.Text, Grade: grade(predictions[t.Name].Vectors[i], t.Head())}
	}
	if len(post.Inserted) > 0 {
		offsets := options.OffsetUnit.Offsets(post.Text.Original)
		for i, bytes := range post.Inserted {
			filler := &answer.Fillers[len(post.Fillings)-len(post.Inserted)+i]
			filler.Start, filler.End = new(offsets[bytes.Start]), new(offsets[bytes.End])
		}
	}
	return answer
}

// gradeText takes the sentence group with the highest score, so that bland text
// around it hides nothing. A text that is nothing but a link gets the lowest grade.
func (t *Task) gradeText(predictions Predictions) Grade {
	groups, head := predictions[t.Name].Vectors, t.Head()
	score := len(head.Labels)
	if group, ok := HighestGroup(groups, score); ok {
		return grade(groups[group], head)
	}
	lowest := make([]float32, score+1)
	lowest[0], lowest[score] = 1, 1
	return grade(lowest, head)
}

// grade decodes a vector of class probabilities followed by the score.
func grade(vector []float32, head *bundle.Head) Grade {
	total := 0.0
	for k, weight := range head.ClassWeights {
		total += weight * float64(vector[k])
	}
	g := Grade{Score: bundle.Published(float64(vector[len(head.Labels)])), Probabilities: map[string]float64{}}
	best := -1.0
	for k, label := range head.Labels {
		probability := head.ClassWeights[k] * float64(vector[k]) / total
		g.Probabilities[label] = bundle.Published(probability)
		if probability > best {
			g.Label, best = label, probability
		}
	}
	return g
}

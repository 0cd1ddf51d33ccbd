package task

import (
	"github.com/suasion/suasion/internal/model/bundle"
)

// Techniques gives the persuasion techniques that a text uses.
var Techniques = &Task{
	Name:    bundle.Techniques,
	Applies: hasText,
	Encode:  encodeText,
	Answer:  func(_ *Post, predictions Predictions, _ Options) Answer { return techniquesOf(predictions) },
}

// LabelsAnswer holds the labels given and the score of every label.
type LabelsAnswer struct {
	Labels []string           `json:"labels"`
	Scores map[string]float64 `json:"scores"`
}

// PredictedLabels implements Answer.
func (a LabelsAnswer) PredictedLabels() []string { return a.Labels }

// HasOffsets implements Answer.
func (LabelsAnswer) HasOffsets() bool { return false }

// techniquesOf takes each label's highest score over the sentence groups, so
// that no amount of bland text around a loaded sentence hides it.
func techniquesOf(predictions Predictions) LabelsAnswer {
	prediction := predictions[bundle.Techniques]
	head := prediction.Bundle.Tasks[bundle.Techniques]
	answer := LabelsAnswer{Labels: []string{}, Scores: make(map[string]float64, len(head.Labels))}
	for k, label := range head.Labels {
		score := 0.0
		if group, ok := HighestGroup(prediction.Vectors, k); ok {
			score = published(head.Calibrated(label, float64(prediction.Vectors[group][k])))
		}
		answer.Scores[label] = score
		if score >= head.ThresholdOf(label) {
			answer.Labels = append(answer.Labels, label)
		}
	}
	return answer
}

// HighestGroup gives the first of the sentence groups in which a label scores
// highest. A text that is nothing but a link has none.
func HighestGroup(groups [][]float32, label int) (best int, ok bool) {
	for i, scores := range groups {
		if scores[label] > groups[best][label] {
			best = i
		}
	}
	return best, len(groups) > 0
}

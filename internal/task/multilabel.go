package task

import "github.com/suasion/suasion/internal/model/bundle"

// LabelsAnswer is a multi-label task's answer: the predicted labels, and the score of every label.
type LabelsAnswer struct {
	Labels []string           `json:"labels"`
	Scores map[string]float64 `json:"scores"`
	// Priority is among a message's common fields.
	Priority float64 `json:"-"`
}

// PredictedLabels implements Answer.
func (a LabelsAnswer) PredictedLabels() []string { return a.Labels }

// HasOffsets implements Answer.
func (LabelsAnswer) HasOffsets() bool { return false }

// labels takes each label's highest score over the sentence groups, so
// that no amount of bland text around a loaded sentence hides it.
func (t *Task) labels(predictions Predictions) LabelsAnswer {
	groups, _ := t.Groups(predictions)
	head := t.Head()
	answer := LabelsAnswer{Labels: []string{}, Scores: make(map[string]float64, len(head.Labels))}
	for k, label := range head.Labels {
		score := 0.0
		if group, ok := HighestGroup(groups, k); ok {
			score = bundle.Published(head.Calibrated(label, float64(groups[group][k])))
		}
		answer.Scores[label] = score
		if score >= head.ThresholdOf(label) {
			answer.Labels = append(answer.Labels, label)
		}
	}
	answer.Priority = priority(head, groups)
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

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

// decision is a multi-label task's answer, and the groups' scores and route that it rests on.
type decision struct {
	answer LabelsAnswer
	groups [][]float32
	route  bundle.Route
}

// Decide works a multi-label task's answer out once, for Answer and for the task that locates it.
// The predictions then suit only the present thresholds and cuts.
func (t *Task) Decide(predictions Predictions, route bundle.Route) {
	predictions[t.Name] = Prediction{predictions[t.Name].Prediction, t.decide(predictions, route)}
}

func (t *Task) decision(predictions Predictions) *decision {
	if d := predictions[t.Name].decided; d != nil {
		return d
	}
	return t.decide(predictions, t.Route(predictions))
}

func (t *Task) decide(predictions Predictions, route bundle.Route) *decision {
	groups := predictions[t.Name].groupScores(route)
	return &decision{labelsAnswer(t.Head(), groups), groups, route}
}

// labelsAnswer takes each label's highest score over the sentence groups, so
// that no amount of bland text around a loaded sentence hides it.
func labelsAnswer(head *bundle.Head, groups [][]float32) LabelsAnswer {
	answer := LabelsAnswer{Labels: []string{}, Scores: make(map[string]float64, len(head.Labels))}
	for k, label := range head.Labels {
		score, given := 0.0, false
		if group, ok := HighestGroup(groups, k); ok {
			score, given = head.Judge(label, groups[group][k])
		}
		answer.Scores[label] = score
		if given {
			answer.Labels = append(answer.Labels, label)
		}
	}
	if len(answer.Labels) > 0 {
		answer.Priority = priority(head, groups)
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

package task

import (
	"slices"

	"github.com/suasion/suasion/internal/model/bundle"
)

// Route gives the route that serving would take with the present thresholds and cuts,
// from a multi-label task's predictions for which every member ran.
func (t *Task) Route(predictions Predictions) bundle.Route {
	route, _ := t.Bundle.Route(len(predictions[t.Name].Vectors), func(tier int, _ bundle.Route) (bundle.ScreenScores, error) {
		return t.ScreenScores(predictions, tier), nil
	})
	return route
}

// ScreenScores gives the scores of one of the screens of the task's bundle.
func (t *Task) ScreenScores(predictions Predictions, tier int) bundle.ScreenScores {
	scores := bundle.ScreenScores{}
	for _, name := range t.Bundle.MultiLabelTasks() {
		scores[name] = predictions[name].Screens[tier-1]
	}
	return scores
}

// groupScores gives each sentence group the scores of the screen that settled it, or else the ensemble's.
func (p Prediction) groupScores(route bundle.Route) [][]float32 {
	scores := slices.Clone(p.Vectors)
	for group, tier := range route.SettledBy {
		if route.IsSettled(group) {
			scores[group] = p.Screens[tier-1][group]
		}
	}
	return scores
}

// HasLabel reports whether a sentence group's scores give any of a multi-label task's labels.
func (t *Task) HasLabel(scores []float32) bool {
	head := t.Head()
	for k, label := range head.Labels {
		if _, given := head.Judge(label, scores[k]); given {
			return true
		}
	}
	return false
}

// HasNothingToLocate reports whether the task locates another that predicts no label. Its Answer then needs no prediction of its own.
func (t *Task) HasNothingToLocate(predictions Predictions) bool {
	return t.Located != nil && len(t.Located.decision(predictions).answer.Labels) == 0
}

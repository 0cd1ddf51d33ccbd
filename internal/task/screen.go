package task

// Groups gives a multi-label task's scores for each sentence group: those of the first screen
// that settles the group, or else the ensemble's.
func (t *Task) Groups(predictions Predictions) (scores [][]float32, settled []bool) {
	prediction, screens := predictions[t.Name], t.Bundle.Screens()
	scores, settled = make([][]float32, len(prediction.Vectors)), make([]bool, len(prediction.Vectors))
	for group := range scores {
		scores[group] = prediction.Vectors[group]
		for i, screen := range screens {
			if t.Bundle.Settles(screen, predictions.OfScreen(i, group)) {
				scores[group], settled[group] = prediction.Screens[i][group], true
				break
			}
		}
	}
	return scores, settled
}

// OfScreen gives, by task, one screen's scores for a group that it has read.
func (p Predictions) OfScreen(screen, group int) func(task string) []float32 {
	return func(task string) []float32 { return p[task].Screens[screen][group] }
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

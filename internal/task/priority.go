package task

import (
	"math"

	"github.com/suasion/suasion/internal/model/bundle"
)

// priority ranks a text for review, from 0 to 1, by its most loaded sentence
// group. Adding up the groups would put every long text first.
func priority(head *bundle.Head, groups [][]float32) float64 {
	evidence := 0.0
	for _, scores := range groups {
		evidence = max(evidence, groupEvidence(head, scores))
	}
	// This curve nears 1 slowly, so with six digits the worst texts stay apart.
	return math.Round(evidence/(evidence+1)*1e6) / 1e6
}

// groupEvidence adds up the labels that reach their thresholds. The square
// makes one sure label count for more than several doubtful ones.
func groupEvidence(head *bundle.Head, scores []float32) (sum float64) {
	for k, label := range head.Labels {
		if score, given := head.Judge(label, scores[k]); given {
			sum += head.WeightOf(label) * score * score
		}
	}
	return sum
}

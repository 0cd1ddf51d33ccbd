package eval

import (
	"slices"

	"github.com/suasion/suasion/internal/eval/fit"
	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// fitLabels calibrates each label's score, and then fits thresholds to the calibrated scores.
func fitLabels(tk *task.Task, cases []trialCase) {
	head := tk.Head()
	byLabel := make([][]metric.Forecast, len(head.Labels))
	for _, c := range cases {
		groups, gold := c.predictions[tk.Name].Vectors, c.GoldFor(tk)
		for k, label := range head.Labels {
			if group, ok := task.HighestGroup(groups, k); ok && isJudged(gold, label) {
				byLabel[k] = append(byLabel[k], metric.Forecast{Score: float64(groups[group][k]), Right: slices.Contains(gold.Labels, label)})
			}
		}
	}

	head.Calibration = map[string]bundle.Platt{}
	for k, platt := range fit.Platt(byLabel) {
		head.Calibration[head.Labels[k]] = platt
		for i, f := range byLabel[k] {
			byLabel[k][i].Score = head.Calibrated(head.Labels[k], f.Score)
		}
	}

	shared, own := fit.Thresholds(byLabel, len(cases))
	head.Threshold, head.Thresholds = shared, map[string]float64{}
	for k, threshold := range own {
		if threshold != shared {
			head.Thresholds[head.Labels[k]] = threshold
		}
	}
	if head.Target != nil {
		fitToTarget(tk, cases)
	}
}

package eval

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/suasion/suasion/internal/eval/fit"
	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// Aim sets what Calibrate fits the multi-label tasks' thresholds for. The zero value is the best F1.
func (t *Trial) Aim(target bundle.Target) error {
	tasks := t.tasks.Where(func(tk *task.Task) bool { return tk.Kind == bundle.MultiLabelKind })
	if len(tasks) == 0 && target != (bundle.Target{}) {
		return errors.New("a target is for a multi-label task, such as techniques, and the examples are labelled for none")
	}
	for _, tk := range tasks {
		if harmless := len(harmlessScores(tk, labelled(t.cases, tk))); target.FalseAlarms > 0 && float64(harmless+1)*target.FalseAlarms < 1 {
			return fmt.Errorf("a false-alarm rate of %v needs at least %.0f examples with no %s label, and there are %d",
				target.FalseAlarms, math.Ceil(1/target.FalseAlarms), tk.Name, harmless)
		}
		if tk.Head().Target = &target; target == (bundle.Target{}) {
			tk.Head().Target = nil
		}
	}
	return nil
}

// DroppedTargets says, before Aim, which parts of the bundles' own targets this one leaves out.
func (t *Trial) DroppedTargets(target bundle.Target) (lines []string) {
	for _, tk := range t.tasks.Where(func(tk *task.Task) bool { return tk.Head().Target != nil }) {
		dropped := func(flag string, before, now float64) {
			if before > 0 && now == 0 {
				lines = append(lines, fmt.Sprintf("%s: the thresholds are no longer fitted for %s %v; calibrate with that flag to keep it", tk.Name, flag, before))
			}
		}
		dropped("--precision", tk.Head().Target.Precision, target.Precision)
		dropped("--false-alarms", tk.Head().Target.FalseAlarms, target.FalseAlarms)
	}
	return lines
}

// fitToTarget replaces the thresholds of the best F1.
func fitToTarget(tk *task.Task, cases []trialCase) {
	head := tk.Head()
	thresholds, byLabel := each(head.Labels, head.ThresholdOf), publishedForecasts(tk, cases)
	if head.Target.Precision > 0 {
		for k := range thresholds {
			thresholds[k], _ = fit.ForPrecision(byLabel[k], head.Target.Precision)
		}
	}
	if head.Target.FalseAlarms > 0 {
		thresholds = fit.ForFalseAlarms(harmlessScores(tk, cases), thresholds, head.Target.FalseAlarms, head.Target.Precision == 0)
	}
	head.Thresholds = map[string]float64{}
	for k, label := range head.Labels {
		head.Thresholds[label] = thresholds[k]
	}
}

// publishedForecasts gives each label's scores as messages have them.
func publishedForecasts(tk *task.Task, cases []trialCase) [][]metric.Forecast {
	labels := tk.Head().Labels
	byLabel := make([][]metric.Forecast, len(labels))
	for _, a := range answer(tk, cases) {
		for k, label := range labels {
			if isJudged(a.gold, label) {
				byLabel[k] = append(byLabel[k], metric.Forecast{Score: a.answer.(task.LabelsAnswer).Scores[label], Right: slices.Contains(a.gold.Labels, label)})
			}
		}
	}
	return byLabel
}

// harmlessScores gives the scores of the examples that have no label, with 0 for a label that was not judged.
func harmlessScores(tk *task.Task, cases []trialCase) (all [][]float64) {
	for _, a := range answer(tk, cases) {
		if len(a.gold.Labels) == 0 {
			all = append(all, each(tk.Head().Labels, func(label string) float64 {
				if !isJudged(a.gold, label) {
					return 0
				}
				return a.answer.(task.LabelsAnswer).Scores[label]
			}))
		}
	}
	return all
}

// Shortfalls says, after Calibrate, which labels cannot reach the target on the examples.
func (t *Trial) Shortfalls() (lines []string) {
	for _, tk := range t.tasks.Where(func(tk *task.Task) bool { return tk.Head().Target != nil }) {
		head := tk.Head()
		for k, forecasts := range publishedForecasts(tk, labelled(t.cases, tk)) {
			label, threshold := head.Labels[k], head.ThresholdOf(head.Labels[k])
			positives := slices.DeleteFunc(slices.Clone(forecasts), func(f metric.Forecast) bool { return !f.Right })
			found := len(slices.DeleteFunc(slices.Clone(positives), func(f metric.Forecast) bool { return f.Score < threshold }))
			var missed string
			if _, reached := fit.ForPrecision(forecasts, head.Target.Precision); head.Target.Precision > 0 && !reached {
				missed = fmt.Sprint("a precision of ", head.Target.Precision)
			} else if found == 0 && len(positives) > 0 {
				missed = fmt.Sprint("a false-alarm rate of ", head.Target.FalseAlarms)
			} else {
				continue
			}
			lines = append(lines, fmt.Sprintf("%s: %q cannot reach %s on these examples; its threshold is now %v, which finds %d of its %d",
				tk.Name, label, missed, threshold, found, len(positives)))
		}
	}
	return lines
}

package eval

import (
	"cmp"
	"math"
	"slices"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

const (
	curveSteps = 25
	worstShown = 12
)

// Analysis is a closer look at one task.
type Analysis struct {
	Report
	Labels []LabelRates
	// Threshold is the bundle's shared one, and Curve gives every label the same. Both are zero for an ordinal task.
	Threshold   float64
	Curve       []CurvePoint
	Calibration []metric.Bin
	Worst       []Mistake
}

// Rates are precision and recall, by the task's own rule for a hit.
type Rates struct{ Precision, Recall float64 }

// F1 is their harmonic mean.
func (r Rates) F1() float64 { return 2 * r.Precision * r.Recall / max(r.Precision+r.Recall, 1e-9) }

// LabelRates is how one label fared.
type LabelRates struct {
	Label           string
	Predicted, Gold int
	Rates
}

// CurvePoint is the rates over all labels at one threshold.
type CurvePoint struct {
	Threshold float64
	Rates
}

// Mistake is an example with its right answer, and the one that it got.
type Mistake struct {
	*example.Example
	Gold   example.Gold
	Answer task.Answer
}

// Analyse looks at each task. All but the curves use the answers that Reports measures.
func (t *Trial) Analyse() (analyses []Analysis) {
	for _, tk := range t.tasks {
		judge, head, refit := judgeOf(tk), tk.Head(), t.calibratedHere(tk)
		answers := t.crossFitted(tk, refit)
		a := Analysis{Report: t.report(tk, refit), Threshold: head.Threshold, Calibration: metric.Reliability(forecasts(answers, judge.forecasts)), Worst: worst(answers, judge, head.Labels)}

		all := each(answers, judge.findings)
		for _, label := range head.Labels {
			own := LabelRates{Label: label}
			own.Precision, own.Recall = judge.rates(all, []string{label})
			for _, f := range all {
				f = only(f, []string{label})
				own.Predicted, own.Gold = own.Predicted+len(f.Predicted), own.Gold+len(f.Gold)
			}
			a.Labels = append(a.Labels, own)
		}

		stored := *head
		head.Thresholds = nil
		for step := 1; step < curveSteps && tk.Kind != bundle.OrdinalKind; step++ {
			point := CurvePoint{Threshold: float64(step) / curveSteps}
			head.Threshold = point.Threshold
			point.Precision, point.Recall = judge.rates(each(answer(tk, labelled(t.cases, tk)), judge.findings), head.Labels)
			if point.Recall > 0 { // with no hit, precision means nothing
				a.Curve = append(a.Curve, point)
			}
		}
		*head = stored
		analyses = append(analyses, a)
	}
	return analyses
}

// worst ranks by the findings that are wrong or missed, and for an ordinal task by the error in scores.
func worst(answers []answered, j judge, labels []string) []Mistake {
	type ranked struct {
		Mistake
		cost float64
	}
	all := each(answers, func(a answered) ranked {
		f := j.findings(a)
		precision, recall := j.rates([]findings{f}, labels)
		cost := float64(len(f.Predicted))*(1-precision) + float64(len(f.Gold))*(1-recall)
		if a.gold.Grades != nil && cost > 0 {
			cost = 0
			for i, grade := range task.GradesOf(a.answer) {
				cost += math.Abs(grade.Score - a.gold.Grades[i].Score)
			}
		}
		return ranked{Mistake{a.Example, a.gold, a.answer}, cost}
	})
	all = slices.DeleteFunc(all, func(r ranked) bool { return r.cost <= 0 })
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.cost, a.cost), a.Line-b.Line) })
	return each(all[:min(len(all), worstShown)], func(r ranked) Mistake { return r.Mistake })
}

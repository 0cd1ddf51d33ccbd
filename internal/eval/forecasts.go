package eval

import (
	"maps"
	"slices"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/task"
)

func forecasts(answers []answered, of func(answered) []metric.Forecast) []metric.Forecast {
	return slices.Concat(each(answers, of)...)
}

func techniqueForecasts(a answered) (all []metric.Forecast) {
	scores := a.answer.(task.LabelsAnswer).Scores
	for _, label := range slices.Sorted(maps.Keys(scores)) { // in order, so that sums repeat exactly
		if isJudged(a.Example, label) {
			all = append(all, metric.Forecast{Score: scores[label], Right: slices.Contains(a.Labels, label)})
		}
	}
	return all
}

func isJudged(e *example.Example, label string) bool { return !slices.Contains(e.Unknown, label) }

func spanForecasts(a answered) []metric.Forecast {
	return each(a.spans(), func(s task.Span) metric.Forecast { return metric.Forecast{Score: s.Score, Right: isRight(s, a.Spans)} })
}

// isRight says whether a technique's span shares at least half of itself with a gold span of its label.
func isRight(s task.Span, gold []example.Span) bool {
	return slices.ContainsFunc(gold, func(g example.Span) bool {
		return g.Label == s.Label && 2*(min(s.End, g.End)-max(s.Start, g.Start)) >= s.End-s.Start
	})
}

func discourseForecasts(a answered) (all []metric.Forecast) {
	f := discourseFindings(a)
	for i, span := range a.spans() {
		precision, _ := metric.Matched([]findings{{Predicted: f.Predicted[i : i+1], Gold: f.Gold}}, []string{span.Label})
		all = append(all, metric.Forecast{Score: span.Score, Right: precision > 0})
	}
	return all
}

func gradeForecasts(a answered) (all []metric.Forecast) {
	for i, grade := range a.answer.(task.FillersAnswer).Fillers {
		for label, probability := range grade.Probabilities {
			all = append(all, metric.Forecast{Score: probability, Right: label == a.Grades[i].Label})
		}
	}
	return all
}

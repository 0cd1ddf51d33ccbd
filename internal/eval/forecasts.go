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

func labelForecasts(a answered) (all []metric.Forecast) {
	scores := a.answer.(task.LabelsAnswer).Scores
	for _, label := range slices.Sorted(maps.Keys(scores)) { // in order, so that sums repeat exactly
		if isJudged(a.gold, label) {
			all = append(all, metric.Forecast{Score: scores[label], Right: slices.Contains(a.gold.Labels, label)})
		}
	}
	return all
}

func isJudged(gold example.Gold, label string) bool { return !slices.Contains(gold.Unknown, label) }

func locatedSpanForecasts(a answered) []metric.Forecast {
	return each(a.spans(), func(s task.Span) metric.Forecast {
		return metric.Forecast{Score: s.Score, Right: isRight(s, a.gold.Spans)}
	})
}

// isRight says whether a located span shares at least half of itself with a gold span of its label.
func isRight(s task.Span, gold []example.Span) bool {
	return slices.ContainsFunc(gold, func(g example.Span) bool {
		return g.Label == s.Label && 2*(min(s.End, g.End)-max(s.Start, g.Start)) >= s.End-s.Start
	})
}

func detectedSpanForecasts(a answered) (all []metric.Forecast) {
	f := wordFindings(a)
	for i, span := range a.spans() {
		precision, _ := metric.Matched([]findings{{Predicted: f.Predicted[i : i+1], Gold: f.Gold}}, []string{span.Label})
		all = append(all, metric.Forecast{Score: span.Score, Right: precision > 0})
	}
	return all
}

func gradeForecasts(a answered) (all []metric.Forecast) {
	for i, grade := range task.GradesOf(a.answer) {
		for label, probability := range grade.Probabilities {
			all = append(all, metric.Forecast{Score: probability, Right: label == a.gold.Grades[i].Label})
		}
	}
	return all
}

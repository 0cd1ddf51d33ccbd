package eval

import (
	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// Metrics holds a task's figures by name.
type Metrics = map[string]float64

// answered is an example with the answer that the service would publish for one task.
type answered struct {
	*example.Example
	answer task.Answer
}

// judge says how a task is measured.
type judge struct {
	measure func(answers []answered, labels []string) Metrics
	// findings gives what was predicted and what is right, in the units of rates.
	findings func(answered) findings
	rates    func(texts []findings, labels []string) (precision, recall float64)
	// forecasts gives each score of an answer, and whether what it claims is right.
	forecasts func(answered) []metric.Forecast
}

var judges = map[string]judge{
	bundle.Techniques:   {measureTechniques, techniqueFindings, metric.Matched, techniqueForecasts},
	bundle.Spans:        {measureSpans, spanFindings, overlapRates, spanForecasts},
	bundle.Discourse:    {measureDiscourse, discourseFindings, metric.Matched, discourseForecasts},
	bundle.Plausibility: {measurePlausibility, gradeFindings, metric.Matched, gradeForecasts},
}

// Nearly all scores are close to 0 and rightly so, which would hide the error of those that matter.
const leastTechniqueScore = 0.1

func measureTechniques(answers []answered, labels []string) Metrics {
	var texts []metric.Pair[string]
	for _, a := range answers {
		texts = append(texts, metric.Pair[string]{Predicted: a.techniques(), Gold: a.Labels})
	}
	metrics := Metrics{}
	metrics["micro_f1"], metrics["macro_f1"] = metric.LabelF1(texts, labels)
	if share, harmless := metric.FalseAlarms(texts); harmless > 0 {
		metrics["false_alarms"] = share
	}
	if share, loaded := metric.FlaggedLoaded(texts); loaded > 0 {
		metrics["flagged_loaded"] = share
	}
	metrics["calibration_error"] = metric.CalibrationError(forecasts(answers, techniqueForecasts), leastTechniqueScore)
	return metrics
}

func measureSpans(answers []answered, labels []string) Metrics {
	// Examples cannot hold a span of a technique that the detector lacks.
	precision, recall, f1 := metric.SpanOverlap(each(answers, func(a answered) findings { return only(spanFindings(a), labels) }))
	return Metrics{
		"precision": precision, "recall": recall, "f1": f1,
		"calibration_error": metric.CalibrationError(forecasts(answers, spanForecasts), 0),
	}
}

func measureDiscourse(answers []answered, labels []string) Metrics {
	return Metrics{"f1": metric.MatchedF1(each(answers, discourseFindings), labels)}
}

func measurePlausibility(answers []answered, _ []string) Metrics {
	var predicted, gold []float64
	right := 0
	for _, a := range answers {
		for i, grade := range a.answer.(task.FillersAnswer).Fillers {
			predicted, gold = append(predicted, grade.Score), append(gold, a.Grades[i].Score)
			if grade.Label == a.Grades[i].Label {
				right++
			}
		}
	}
	return Metrics{"accuracy": float64(right) / float64(len(gold)), "spearman": metric.Spearman(predicted, gold)}
}

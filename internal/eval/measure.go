package eval

import (
	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// Metrics holds a task's figures by name.
type Metrics = map[string]float64

// answered is an example with its right answer for one task, and the one that the service would publish.
type answered struct {
	*example.Example
	gold   example.Gold
	answer task.Answer
	screening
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

func judgeOf(t *task.Task) judge {
	switch {
	case t.Kind == bundle.MultiLabelKind:
		return judge{measureLabels, labelFindings, metric.Matched, labelForecasts}
	case t.Kind == bundle.SpansKind && t.Locates != "":
		return judge{measureLocatedSpans, characterFindings, overlapRates, locatedSpanForecasts}
	case t.Kind == bundle.SpansKind:
		return judge{measureDetectedSpans, wordFindings, metric.Matched, detectedSpanForecasts}
	default:
		return judge{measureGrades, gradeFindings, metric.Matched, gradeForecasts}
	}
}

// Nearly all scores are close to 0 and rightly so, which would hide the error of those that matter.
const leastLabelScore = 0.1

func measureLabels(answers []answered, labels []string) Metrics {
	var texts []metric.Pair[string]
	for _, a := range answers {
		texts = append(texts, metric.Pair[string]{Predicted: a.labels(), Gold: a.gold.Labels})
	}
	metrics := Metrics{}
	metrics["micro_f1"], metrics["macro_f1"] = metric.LabelF1(texts, labels)
	if share, harmless := metric.FalseAlarms(texts); harmless > 0 {
		metrics["false_alarms"] = share
	}
	if share, loaded := metric.FlaggedLoaded(texts); loaded > 0 {
		metrics["flagged_loaded"] = share
	}
	metrics["calibration_error"] = metric.CalibrationError(forecasts(answers, labelForecasts), leastLabelScore)
	return metrics
}

func measureLocatedSpans(answers []answered, labels []string) Metrics {
	// Examples cannot hold a span of a label that the detector lacks.
	precision, recall, f1 := metric.SpanOverlap(each(answers, func(a answered) findings { return only(characterFindings(a), labels) }))
	return Metrics{
		"precision": precision, "recall": recall, "f1": f1,
		"calibration_error": metric.CalibrationError(forecasts(answers, locatedSpanForecasts), 0),
	}
}

func measureDetectedSpans(answers []answered, labels []string) Metrics {
	return Metrics{"f1": metric.MatchedF1(each(answers, wordFindings), labels)}
}

func measureGrades(answers []answered, _ []string) Metrics {
	var predicted, gold []float64
	right := 0
	for _, a := range answers {
		for i, grade := range task.GradesOf(a.answer) {
			predicted, gold = append(predicted, grade.Score), append(gold, a.gold.Grades[i].Score)
			if grade.Label == a.gold.Grades[i].Label {
				right++
			}
		}
	}
	return Metrics{"accuracy": float64(right) / float64(len(gold)), "spearman": metric.Spearman(predicted, gold)}
}

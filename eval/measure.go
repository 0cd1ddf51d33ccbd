package eval

import (
	"github.com/suasion/suasion/eval/example"
	"github.com/suasion/suasion/eval/metric"
	"github.com/suasion/suasion/pipeline/model/bundle"
	"github.com/suasion/suasion/pipeline/task"
)

// Metrics holds a task's figures by name.
type Metrics = map[string]float64

// answered is an example with the answer that the service would publish for one task.
type answered struct {
	*example.Example
	answer task.Answer
}

// judge says how a task is measured, and which of its metrics a threshold is fitted to.
type judge struct {
	measure func(answers []answered, labels []string) Metrics
	fitTo   string
	// findings gives what was predicted and what is right, in the units of rates.
	findings func(answered) findings
	rates    func(texts []findings, labels []string) (precision, recall float64)
}

var judges = map[string]judge{
	bundle.Techniques:   {measureTechniques, "micro_f1", techniqueFindings, metric.Matched},
	bundle.Spans:        {measureSpans, "f1", spanFindings, overlapRates},
	bundle.Discourse:    {measureDiscourse, "f1", discourseFindings, metric.Matched},
	bundle.Plausibility: {measurePlausibility, "", gradeFindings, metric.Matched},
}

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
	return metrics
}

func measureSpans(answers []answered, _ []string) Metrics {
	precision, recall, f1 := metric.SpanOverlap(each(answers, spanFindings))
	return Metrics{"precision": precision, "recall": recall, "f1": f1}
}

func measureDiscourse(answers []answered, labels []string) Metrics {
	return Metrics{"f1": metric.MatchedF1(each(answers, discourseFindings), labels)}
}

func measurePlausibility(answers []answered, _ []string) Metrics {
	var predicted, gold []float64
	right := 0
	for _, a := range answers {
		for i, grade := range a.answer.(task.PlausibilityAnswer).Fillers {
			predicted, gold = append(predicted, grade.Score), append(gold, a.Grades[i].Score)
			if grade.Label == a.Grades[i].Label {
				right++
			}
		}
	}
	return Metrics{"accuracy": float64(right) / float64(len(gold)), "spearman": metric.Spearman(predicted, gold)}
}

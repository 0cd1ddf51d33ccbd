package eval

import (
	"slices"

	"github.com/suasion/suasion/eval/example"
	"github.com/suasion/suasion/eval/metric"
	"github.com/suasion/suasion/pipeline/model/bundle"
	"github.com/suasion/suasion/pipeline/task"
	"github.com/suasion/suasion/pipeline/text"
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
}

var judges = map[string]judge{
	bundle.Techniques:   {measureTechniques, "micro_f1"},
	bundle.Spans:        {measureSpans, "f1"},
	bundle.Discourse:    {measureDiscourse, "f1"},
	bundle.Plausibility: {measure: measurePlausibility},
}

func measureTechniques(answers []answered, labels []string) Metrics {
	var texts []metric.Pair[string]
	for _, a := range answers {
		given := slices.Clone(a.answer.(task.TechniquesAnswer).Labels)
		given = slices.DeleteFunc(given, func(label string) bool { return slices.Contains(a.Unknown, label) })
		texts = append(texts, metric.Pair[string]{Predicted: given, Gold: a.Labels})
	}
	metrics := Metrics{}
	metrics["micro_f1"], metrics["macro_f1"] = metric.LabelF1(texts, labels)
	if share, harmless := metric.FalseAlarms(texts); harmless > 0 {
		metrics["false_alarms"] = share
	}
	return metrics
}

func measureSpans(answers []answered, _ []string) Metrics {
	characters := func(spans []example.Span) (ranges []metric.Span) {
		for _, span := range spans {
			ranges = append(ranges, metric.Span{Label: span.Label, Range: text.Range{Start: span.Start, End: span.End}})
		}
		return ranges
	}
	var texts []metric.Pair[metric.Span]
	for _, a := range answers {
		texts = append(texts, metric.Pair[metric.Span]{Predicted: characters(a.spans()), Gold: characters(a.Spans)})
	}
	precision, recall, f1 := metric.SpanOverlap(texts)
	return Metrics{"precision": precision, "recall": recall, "f1": f1}
}

func measureDiscourse(answers []answered, labels []string) Metrics {
	var texts []metric.Pair[metric.Span]
	for _, a := range answers {
		words := func(spans []example.Span) (ranges []metric.Span) {
			for i, r := range a.Words(spans) {
				ranges = append(ranges, metric.Span{Label: spans[i].Label, Range: r})
			}
			return ranges
		}
		texts = append(texts, metric.Pair[metric.Span]{Predicted: words(a.spans()), Gold: words(a.Discourse)})
	}
	return Metrics{"f1": metric.MatchedF1(texts, labels)}
}

// spans gives the answer's spans, but for those that the example cannot judge.
func (a answered) spans() []example.Span {
	var spans []example.Span
	for _, span := range a.answer.(task.SpansAnswer).Spans {
		if !slices.Contains(a.Unknown, span.Label) {
			spans = append(spans, example.Span{Label: span.Label, Start: span.Start, End: span.End})
		}
	}
	return spans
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

package eval

import (
	"slices"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
)

// findings puts every task's answers in one form: labelled ranges of
// characters, words or fillers. A multi-label answer's range is the one text.
type findings = metric.Pair[metric.Span]

func each[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, value := range from {
		to[i] = convert(value)
	}
	return to
}

// labels gives the answer's labels, but for those that the example cannot judge.
func (a answered) labels() []string {
	predicted := slices.Clone(a.answer.(task.LabelsAnswer).Labels)
	return slices.DeleteFunc(predicted, func(label string) bool { return slices.Contains(a.gold.Unknown, label) })
}

// spans gives the answer's spans, but for those that the example cannot judge.
func (a answered) spans() []task.Span {
	predicted := slices.Clone(a.answer.(task.SpansAnswer).Spans)
	return slices.DeleteFunc(predicted, func(span task.Span) bool { return slices.Contains(a.gold.Unknown, span.Label) })
}

func asExample(s task.Span) example.Span {
	return example.Span{Label: s.Label, Start: s.Start, End: s.End}
}

func wholeText(label string) metric.Span { return metric.Span{Label: label, Range: text.Range{End: 1}} }

func labelFindings(a answered) findings {
	return findings{Predicted: each(a.labels(), wholeText), Gold: each(a.gold.Labels, wholeText)}
}

func characterFindings(a answered) findings {
	characters := func(s example.Span) metric.Span {
		return metric.Span{Label: s.Label, Range: text.Range{Start: s.Start, End: s.End}}
	}
	return findings{Predicted: each(each(a.spans(), asExample), characters), Gold: each(a.gold.Spans, characters)}
}

func wordFindings(a answered) findings {
	words := func(spans []example.Span) (ranges []metric.Span) {
		for i, r := range a.Words(spans) {
			ranges = append(ranges, metric.Span{Label: spans[i].Label, Range: r})
		}
		return ranges
	}
	return findings{Predicted: words(each(a.spans(), asExample)), Gold: words(a.gold.Spans)}
}

func gradeFindings(a answered) (f findings) {
	for i, grade := range task.GradesOf(a.answer) {
		filler := text.Range{Start: i, End: i + 1}
		f.Predicted = append(f.Predicted, metric.Span{Label: grade.Label, Range: filler})
		f.Gold = append(f.Gold, metric.Span{Label: a.gold.Grades[i].Label, Range: filler})
	}
	return f
}

func overlapRates(texts []findings, labels []string) (precision, recall float64) {
	precision, recall, _ = metric.SpanOverlap(each(texts, func(f findings) findings { return only(f, labels) }))
	return precision, recall
}

func only(f findings, labels []string) findings {
	other := func(s metric.Span) bool { return !slices.Contains(labels, s.Label) }
	return findings{Predicted: slices.DeleteFunc(slices.Clone(f.Predicted), other), Gold: slices.DeleteFunc(slices.Clone(f.Gold), other)}
}

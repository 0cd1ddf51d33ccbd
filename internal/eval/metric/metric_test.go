package metric_test

import (
	"math"
	"testing"

	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/text"
)

func expect(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-9) {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

func span(label string, start, end int) metric.Span {
	return metric.Span{Label: label, Range: text.Range{Start: start, End: end}}
}

func TestLabelF1(t *testing.T) {
	texts := []metric.Pair[string]{
		{Predicted: []string{"a", "b"}, Gold: []string{"a"}},
		{Gold: []string{"a", "b"}},
		{Predicted: []string{"a"}},
		{},
	}
	micro, macro := metric.LabelF1(texts, []string{"a", "b", "unused"})
	expect(t, "micro", micro, 2.0/6)
	expect(t, "macro, where an unused label counts as 1", macro, (0.5+0+1)/3)
	share, _ := metric.FalseAlarms(texts)
	expect(t, "false alarms", share, 0.5)
}

func TestSpanOverlap(t *testing.T) {
	precision, recall, f1 := metric.SpanOverlap([]metric.Pair[metric.Span]{
		{Predicted: []metric.Span{span("a", 4, 10), span("b", 5, 25), span("a", 0, 6)}, Gold: []metric.Span{span("a", 5, 25)}},
		{Gold: []metric.Span{span("b", 5, 25)}},
	})
	expect(t, "precision, with the two a merged", precision, 0.5/2)
	expect(t, "recall", recall, 0.25/2)
	expect(t, "F1", f1, 1.0/6)
}

func TestMatchedF1(t *testing.T) {
	got := metric.MatchedF1([]metric.Pair[metric.Span]{{
		// Both a match the first gold span, and only one may count. b covers under half of its gold span.
		Predicted: []metric.Span{span("a", 0, 5), span("a", 5, 10), span("b", 20, 24)},
		Gold:      []metric.Span{span("a", 0, 10), span("b", 20, 29)},
	}}, []string{"a", "b", "unused"})
	expect(t, "F1", got, (2.0/3+0)/2)
}

func TestSpearman(t *testing.T) {
	expect(t, "monotone", metric.Spearman([]float64{1, 5, 90}, []float64{3, 2, 1}), -1)
	expect(t, "ties", metric.Spearman([]float64{1, 2, 2, 3}, []float64{1, 3, 2, 4}), 4.5/math.Sqrt(4.5*5))
	expect(t, "constant", metric.Spearman([]float64{1, 1}, []float64{1, 2}), 0)
}

package metric

import (
	"cmp"
	"slices"

	"github.com/suasion/suasion/internal/text"
)

// Span is a labelled range of characters or words.
type Span struct {
	Label string
	text.Range
}

// SpanOverlap is the metric of SemEval-2021 Task 6, subtask 2: a pair of spans
// of one label earns credit in proportion to the characters that they share.
// Overlapping predictions of one label are merged first.
func SpanOverlap(texts []Pair[Span]) (precision, recall, f1 float64) {
	var predictedCount, goldCount float64
	for _, pair := range texts {
		predicted, gold := merge(pair.Predicted), pair.Gold
		predictedCount += float64(len(predicted))
		goldCount += float64(len(gold))
		for _, p := range predicted {
			for _, g := range gold {
				if shared := float64(p.Overlap(g.Range)); p.Label == g.Label && shared > 0 {
					precision += shared / float64(p.Len())
					recall += shared / float64(g.Len())
				}
			}
		}
	}
	precision, recall = ratio(precision, predictedCount), ratio(recall, goldCount)
	return precision, recall, ratio(2*precision*recall, precision+recall)
}

func merge(spans []Span) []Span {
	var merged []Span
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.Label, b.Label), a.Start-b.Start)
	}) {
		if last := len(merged) - 1; last >= 0 && merged[last].Label == span.Label && span.Start < merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

// MatchedF1 is the metric of the Feedback Prize 2021: the mean F1 of the labels
// that occur, where two spans match when they share at least half the words of
// each, and no span matches twice.
func MatchedF1(texts []Pair[Span], labels []string) float64 {
	var sum, occurring float64
	for _, label := range labels {
		own := matchCounts(texts, label)
		if own.predicted+own.gold > 0 {
			sum += own.f1()
			occurring++
		}
	}
	return ratio(sum, occurring)
}

// Matched gives precision and recall under MatchedF1's rule, over all labels together.
func Matched(texts []Pair[Span], labels []string) (precision, recall float64) {
	var all counts
	for _, label := range labels {
		own := matchCounts(texts, label)
		all = counts{all.hits + own.hits, all.predicted + own.predicted, all.gold + own.gold}
	}
	return all.precisionAndRecall()
}

func matchCounts(texts []Pair[Span], label string) (own counts) {
	other := func(s Span) bool { return s.Label != label }
	for _, pair := range texts {
		predicted := slices.DeleteFunc(slices.Clone(pair.Predicted), other)
		gold := slices.DeleteFunc(slices.Clone(pair.Gold), other)
		own.predicted += float64(len(predicted))
		own.gold += float64(len(gold))
		own.hits += float64(matches(predicted, gold))
	}
	return own
}

// matches gives each gold span the free prediction that overlaps it most. It consumes predicted.
func matches(predicted, gold []Span) int {
	found := 0
	for _, g := range gold {
		best, most := -1, 0
		for i, p := range predicted {
			if shared := p.Overlap(g.Range); 2*shared >= max(p.Len(), g.Len()) && shared > most {
				best, most = i, shared
			}
		}
		if best >= 0 {
			found++
			predicted = slices.Delete(predicted, best, best+1)
		}
	}
	return found
}

// Package metric computes the official metric of each task.
package metric

import "slices"

// Pair is one text's predicted and right answers.
type Pair[T any] struct{ Predicted, Gold []T }

type counts struct{ hits, predicted, gold float64 }

// f1 is 1 when there was nothing to find and nothing was found, as in the
// scorer of SemEval-2021 Task 6.
func (c counts) f1() float64 {
	if c.predicted+c.gold == 0 {
		return 1
	}
	return 2 * c.hits / (c.predicted + c.gold)
}

func (c counts) precisionAndRecall() (float64, float64) {
	return ratio(c.hits, c.predicted), ratio(c.hits, c.gold)
}

// LabelF1 gives micro-F1, and macro-F1 over all the labels.
func LabelF1(texts []Pair[string], labels []string) (micro, macro float64) {
	var all counts
	for _, label := range labels {
		var own counts
		for _, text := range texts {
			predicted, gold := slices.Contains(text.Predicted, label), slices.Contains(text.Gold, label)
			own.hits += count(predicted && gold)
			own.predicted += count(predicted)
			own.gold += count(gold)
		}
		macro += own.f1()
		all = counts{all.hits + own.hits, all.predicted + own.predicted, all.gold + own.gold}
	}
	return all.f1(), macro / float64(len(labels))
}

// FalseAlarms gives the share of the texts with no gold label that got any,
// and the number of such texts.
func FalseAlarms(texts []Pair[string]) (share float64, harmless int) {
	flagged := 0.0
	for _, text := range texts {
		if len(text.Gold) == 0 {
			harmless++
			flagged += count(len(text.Predicted) > 0)
		}
	}
	return ratio(flagged, float64(harmless)), harmless
}

// FlaggedLoaded gives the share of the texts with a gold label that got any,
// right or not, and the number of such texts.
func FlaggedLoaded(texts []Pair[string]) (share float64, loaded int) {
	flagged := 0.0
	for _, text := range texts {
		if len(text.Gold) > 0 {
			loaded++
			flagged += count(len(text.Predicted) > 0)
		}
	}
	return ratio(flagged, float64(loaded)), loaded
}

func count(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

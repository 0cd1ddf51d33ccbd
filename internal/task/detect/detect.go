// Package detect decodes the word-level outputs of the span detector.
package detect

import (
	"cmp"
	"math"
	"slices"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/text"
)

// Span is a detected range of words.
type Span struct {
	Label int
	Words text.Range
	Score float64
}

// Decode gives the spans that reach the head's threshold and survive
// suppression, ordered by place and then label.
//
// A word's vector is objectness, the logarithms of the distances to the span's
// start and end, and a logit for each label; or, with Detector.PerLabel, the
// first three for each label in turn. A nil vector proposes nothing.
func Decode(words [][]float32, head *bundle.Head) []Span {
	var proposals []Span
	propose := func(word, label int, score float64, distances []float32) {
		if score >= head.Threshold {
			proposals = append(proposals, Span{label, reach(word, distances, len(words)), score})
		}
	}
	// Nearly all proposals are far below the threshold, and a logit shows that with no exponential.
	hopeless := float32(math.Log(head.Threshold/(1-head.Threshold))) - 1
	for word, vector := range words {
		switch {
		case vector == nil:
		case head.Detector.PerLabel:
			for label := range head.Labels {
				if own := vector[3*label:]; own[0] > hopeless {
					propose(word, label, sigmoid(own[0]), own[1:3])
				}
			}
		default:
			best := slices.Max(vector[3:])
			propose(word, slices.Index(vector[3:], best), math.Sqrt(sigmoid(vector[0])*sigmoid(best)), vector[1:3])
		}
	}
	return inOrder(Suppress(proposals, head.Detector))
}

func inOrder(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int {
		return cmp.Or(a.Words.Start-b.Words.Start, a.Words.End-b.Words.End, a.Label-b.Label)
	})
	return spans
}

// reach rounds a word's proposal to whole words. It always holds the word itself.
func reach(word int, distances []float32, words int) text.Range {
	start := math.Round(float64(word) - math.Exp(float64(distances[0])))
	end := math.Round(float64(word) + math.Exp(float64(distances[1])))
	return text.Range{Start: int(max(start, 0)), End: max(word+1, int(min(end, float64(words))))}
}

// Spans are filed under the blocks of words that they touch, so that finding
// those that overlap stays linear in the length of the text.
const blockWords = 32

type shelf struct{ label, block int }

func blocks(words text.Range) (first, last int) {
	return words.Start / blockWords, (words.End - 1) / blockWords
}

func byFallingScore(a, b Span) int { return cmp.Compare(b.Score, a.Score) }

// Suppress is non-maximum suppression: by falling score, it keeps each proposal
// that no kept one overlaps too much. It reorders proposals.
func Suppress(proposals []Span, detector *bundle.Detector) []Span {
	filed := map[shelf][]text.Range{}
	slices.SortStableFunc(proposals, byFallingScore)
	var kept []Span
	for _, p := range proposals {
		label := 0
		if detector.PerLabel {
			label = p.Label
		}
		first, last := blocks(p.Words)
		beaten := false
		for block := first; block <= last && !beaten; block++ {
			beaten = slices.ContainsFunc(filed[shelf{label, block}], func(stronger text.Range) bool {
				return iou(stronger, p.Words) > detector.MaxIoU
			})
		}
		if beaten {
			continue
		}
		kept = append(kept, p)
		for block := first; block <= last; block++ {
			filed[shelf{label, block}] = append(filed[shelf{label, block}], p.Words)
		}
	}
	return kept
}

func iou(a, b text.Range) float64 {
	shared := a.Overlap(b)
	return float64(shared) / float64(a.Len()+b.Len()-shared)
}

func sigmoid(logit float32) float64 { return 1 / (1 + math.Exp(-float64(logit))) }

package detect_test

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/proptest"
	"github.com/suasion/suasion/internal/task/detect"
	"github.com/suasion/suasion/internal/text"
)

func logit(p float64) float32 { return float32(math.Log(p / (1 - p))) }

func proposal(objectness, left, right float64) []float32 {
	return []float32{logit(objectness), float32(math.Log(left)), float32(math.Log(right))}
}

func twoLabels(detector bundle.Detector) *bundle.Head {
	return &bundle.Head{Labels: []string{"a", "b"}, Threshold: 0.5, Detector: &detector}
}

func expect(t *testing.T, got []detect.Span, want ...detect.Span) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
}

func TestSharedProposalsCompeteAcrossLabels(t *testing.T) {
	words := [][]float32{
		append(proposal(0.9, 0.1, 3.2), logit(0.4), logit(0.1)), // 0 to 3, a, 0.6
		append(proposal(0.8, 1.2, 2.6), logit(0.1), logit(0.8)), // 0 to 4, b, 0.8
		nil,
		append(proposal(0.2, 0.1, 1), logit(0.9), logit(0.1)),  // under the threshold
		append(proposal(0.7, 0.1, 99), logit(0.7), logit(0.1)), // 4 to past the end
	}
	expect(t, detect.Decode(words, twoLabels(bundle.Detector{MaxIoU: 0.5})),
		detect.Span{Label: 1, Words: text.Range{Start: 0, End: 4}, Score: 0.8},
		detect.Span{Label: 0, Words: text.Range{Start: 4, End: 5}, Score: 0.7})
}

func TestPerLabelSpansMayCoincide(t *testing.T) {
	words := [][]float32{
		slices.Concat(proposal(0.9, 0.1, 2), proposal(0.6, 0.1, 2)),
		slices.Concat(proposal(0.7, 1, 1), proposal(0.1, 1, 1)),
	}
	expect(t, detect.Decode(words, twoLabels(bundle.Detector{PerLabel: true})),
		detect.Span{Label: 0, Words: text.Range{End: 2}, Score: 0.9},
		detect.Span{Label: 1, Words: text.Range{End: 2}, Score: 0.6})
}

func TestSuppressionKeepsExactlyTheUnbeaten(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		detector := bundle.Detector{PerLabel: rapid.Bool().Draw(t, "per label"), MaxIoU: rapid.Float64Range(0, 0.9).Draw(t, "IoU")}
		value := rapid.OneOf(rapid.Float32Range(-4, 4), rapid.SampledFrom([]float32{-1e30, 1e30}))
		channels := map[bool]int{false: 5, true: 6}[detector.PerLabel]
		words := rapid.SliceOfN(rapid.SliceOfN(value, channels, channels), rapid.IntRange(0, 100).Draw(t, "length"), 100).Draw(t, "words")

		kept := detect.Decode(words, twoLabels(detector))
		proposed := detect.Decode(words, twoLabels(bundle.Detector{PerLabel: detector.PerLabel, MaxIoU: 1}))
		overlap := func(a, b detect.Span) bool {
			shared := a.Words.Overlap(b.Words)
			iou := float64(shared) / float64(a.Words.Len()+b.Words.Len()-shared)
			return iou > detector.MaxIoU && (a.Label == b.Label || !detector.PerLabel)
		}
		for i, span := range kept {
			if span.Words.Start < 0 || span.Words.Len() <= 0 || span.Words.End > len(words) || span.Score < 0.5 || span.Score > 1 {
				t.Fatalf("%+v is not a span of %d words", span, len(words))
			}
			if i > 0 && span.Words.Start < kept[i-1].Words.Start {
				t.Fatalf("%+v is out of order", span)
			}
			if slices.ContainsFunc(kept[:i], func(other detect.Span) bool { return overlap(span, other) }) {
				t.Fatalf("%+v was kept beside a span that overlaps it", span)
			}
		}
		for _, span := range proposed {
			if !slices.ContainsFunc(kept, func(other detect.Span) bool { return overlap(span, other) && other.Score >= span.Score }) {
				t.Fatalf("%+v was dropped for nothing better", span)
			}
		}
	})
}

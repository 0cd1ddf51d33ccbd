package detect_test

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task/detect"
	"github.com/suasion/suasion/internal/text"
)

// proposing gives a member's words, in which the first word of each span proposes it.
func proposing(spans ...detect.Span) [][]float32 {
	words := make([][]float32, 100)
	for _, s := range spans {
		vector := []float32{-20, 0, 0, -20, 0, 0}
		copy(vector[3*s.Label:], []float32{float32(math.Log(s.Score / (1 - s.Score))), -20, float32(math.Log(float64(s.Words.Len())))})
		words[s.Words.Start] = vector
	}
	return words
}

func TestFusion(t *testing.T) {
	span := func(label, start, end int, score float64) detect.Span {
		return detect.Span{Label: label, Words: text.Range{Start: start, End: end}, Score: score}
	}
	head := &bundle.Head{Labels: []string{"a", "b"}, Threshold: 0.4, Detector: &bundle.Detector{PerLabel: true, FusionIoU: 0.3}}
	got := detect.Fuse([][][]float32{
		proposing(span(0, 28, 40, 0.9), span(0, 60, 62, 0.9), span(0, 80, 82, 0.7)),
		proposing(span(0, 32, 44, 0.3), span(1, 60, 62, 0.7)),
	}, head)
	// The first has ends weighted 3 to 1. The others had one member each, and lose half their scores.
	want := []detect.Span{span(0, 29, 41, 0.6), span(0, 60, 62, 0.45)}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
}

package task_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/task"
)

func TestTechniques(t *testing.T) {
	labels := []string{"Doubt", "Smears"}
	plain := bundle.Head{Labels: labels, Threshold: 0.5}
	fitted := bundle.Head{
		Labels: labels, Threshold: 0.5, Thresholds: map[string]float64{"Smears": 0.2},
		Calibration: map[string]bundle.Platt{"Doubt": {Slope: 0.5, Bias: 20}, "Smears": {Slope: 0.5}},
	}
	for name, c := range map[string]struct {
		head                    bundle.Head
		groups                  [][]float32
		predicted               []string
		doubt, smears, priority float64
	}{
		"bland groups hide nothing":             {plain, append(slices.Repeat([][]float32{{0.1, 0.2}}, 80), []float32{0.6, 0}), labels[:1], 0.6, 0.2, 0.264706}, // 0.36 / 1.36
		"a label has its own scale and cut-off": {fitted, [][]float32{{1, 0.1}}, labels, 1, 0.25, 0.515152},                                                     // 1.0625 / 2.0625
		"no group gives no score":               {fitted, nil, []string{}, 0, 0, 0},
	} {
		b := &bundle.Bundle{Manifest: bundle.Manifest{Tasks: map[string]*bundle.Head{bundle.Techniques: &c.head}}}
		got := task.NewSet(map[string]*bundle.Bundle{bundle.Techniques: b})[0].Answer(&task.Post{}, task.Predictions{bundle.Techniques: {Prediction: ensemble.Prediction{Vectors: c.groups}}}, task.Options{})
		want := task.LabelsAnswer{Priority: c.priority, Labels: c.predicted, Scores: map[string]float64{"Doubt": c.doubt, "Smears": c.smears}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

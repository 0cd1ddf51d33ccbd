package eval_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/pipeline"
)

const (
	insult       = `{"text": "You corrupt clowns!", `
	insultMarked = insult + `"spans": [{"label": "Name calling/Labeling", "start": 0, "end": 19}]}`
	nameCalling  = "Name calling/Labeling"
)

func calibrated(t *testing.T, lines ...string) *bundle.Bundle {
	t.Helper()
	dir := filepath.Join(modeltest.CopyStarter(t), "techniques")
	must(newTrial(t, dir, lines...).Calibrate("mine.jsonl"))
	return must(bundle.Open(dir))
}

func TestAnUnknownLabelDoesNotCountAsAbsent(t *testing.T) {
	score := func(unknown string) float64 {
		lines := append(slices.Repeat([]string{insult + `"labels": [], "unknown": ` + unknown + `}`}, 19), insultMarked)
		return calibrated(t, lines...).Tasks[bundle.Techniques].Calibrated(nameCalling, 0.9)
	}
	all := must(bundle.OpenSet(modeltest.Starter()))[bundle.Techniques].Tasks[bundle.Techniques].Labels
	if absent, unknown := score("[]"), score(string(must(json.Marshal(all)))); absent >= unknown-0.1 {
		t.Errorf("absent gave %v, and unknown %v", absent, unknown)
	}
}

func TestSpanScoresFollowHowOftenSpansAreRight(t *testing.T) {
	score := func(line string) float64 {
		b := calibrated(t, slices.Repeat([]string{line}, 20)...)
		p := must(pipeline.Open(pipeline.Options{Models: []string{b.Dir}, Runtime: pipeline.Runtime{Library: modeltest.Runtime()}}))
		defer func() { _ = p.Close() }()
		return must(p.Score(t.Context(), "You corrupt clowns!")).Answers[bundle.Spans].Spans[0].Score
	}
	wrong := score(insult + `"spans": [{"label": "Name calling/Labeling", "start": 0, "end": 1}]}`)
	if right := score(insultMarked); right < 0.8 || wrong > 0.3 {
		t.Errorf("right spans score %v, and wrong ones %v", right, wrong)
	}
}

func TestNoEarlierFitReachesCrossFittedFigures(t *testing.T) {
	lines := slices.Repeat([]string{insultMarked, insultMarked, `{"text": "The library opens at nine.", "spans": []}`}, 7)
	b := calibrated(t, lines...)
	modeltest.EditManifest(t, b.Dir, func(m *bundle.Manifest) {
		techniques, spans := m.Tasks[bundle.Techniques], m.Tasks[bundle.Spans]
		techniques.Thresholds = map[string]float64{"Doubt": 1e-4}
		techniques.Calibration[nameCalling] = bundle.Platt{Slope: 1, Bias: -30}
		spans.Threshold, spans.SpanCalibration = 1e-6, &bundle.SpanCalibration{Bias: -9}
	})
	for _, report := range newTrial(t, b.Dir, lines...).Reports() {
		if diff := cmp.Diff(b.Quality.Metrics[report.Task], report.Metrics); diff != "" {
			t.Errorf("%s: %s", report.Task, diff)
		}
	}
}

package eval

import (
	"math"

	"github.com/suasion/suasion/internal/eval/fit"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// fitDetectorThreshold aims at the task's F1. Of equally good thresholds, a half has the widest margin.
func fitDetectorThreshold(tk *task.Task, cases []trialCase) {
	head := tk.Head()
	head.Threshold = fit.Threshold(func(threshold float64) float64 {
		head.Threshold = threshold
		return judgeOf(tk).measure(answer(tk, cases), head.Labels)["f1"]
	}, len(cases), 0.5)
}

// fitSpanCalibration learns from the spans that the fitted thresholds give, which are those that will be scored.
func fitSpanCalibration(tk *task.Task, cases []trialCase) {
	var samples []fit.Sample
	for i, a := range answer(tk, cases) {
		spans := a.answer.(task.SpansAnswer).Spans
		for j, l := range tk.Locate(a.Post, cases[i].predictions) {
			if isJudged(a.gold, l.Label) {
				features := []float64{bundle.Logit(l.DetectorScore), bundle.Logit(l.LabelScore), 1}
				samples = append(samples, fit.Sample{Features: features, Positive: isRight(spans[j], a.gold.Spans)})
			}
		}
	}
	usual := bundle.DefaultSpanCalibration
	weights := fit.Logistic(samples,
		fit.Prior{Mean: usual.Detector, Deviation: 0.25},
		fit.Prior{Mean: usual.Label, Deviation: 0.25},
		fit.Prior{Mean: usual.Bias, Deviation: 0.7, Least: math.Inf(-1)})
	tk.Head().SpanCalibration = &bundle.SpanCalibration{Detector: fit.Round(weights[0]), Label: fit.Round(weights[1]), Bias: fit.Round(weights[2])}
}

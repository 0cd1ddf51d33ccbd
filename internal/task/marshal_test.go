package task_test

import (
	"encoding/json"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/proptest"
	"github.com/suasion/suasion/internal/task"
)

func TestMarshalGivesWhatEncodingJSONDoes(t *testing.T) {
	score := rapid.OneOf(rapid.Float64Range(0, 1), rapid.Float64Range(0, 0.001), rapid.SampledFrom([]float64{0, 1, -1, 1e30, math.NaN()}))
	proptest.Check(t, func(rt *rapid.T) {
		labels := rapid.SliceOfNDistinct(rapid.String(), 1, 4, rapid.ID).Draw(rt, "labels")
		b := &bundle.Bundle{Manifest: bundle.Manifest{Tasks: map[string]*bundle.Head{bundle.Techniques: {Labels: labels}}}}
		answer := task.LabelsAnswer{Labels: labels[1:], Scores: map[string]float64{}}
		for _, label := range labels {
			answer.Scores[label] = bundle.Published(score.Draw(rt, "score"))
		}
		got, err := task.NewSet(map[string]*bundle.Bundle{bundle.Techniques: b})[0].Marshal(answer)
		if want, wantErr := json.Marshal(answer); string(got) != string(want) || (err == nil) != (wantErr == nil) {
			rt.Fatalf("got %s, %v; want %s, %v", got, err, want, wantErr)
		}
	})
}

package metric_test

import (
	"math"
	"testing"

	"github.com/suasion/suasion/internal/eval/metric"
)

func TestCalibrationErrorWeighsBinsByCountAndLeavesOutLowScores(t *testing.T) {
	forecasts := []metric.Forecast{{Score: 0.01}, {Score: 0.5}, {Score: 0.5, Right: true}, {Score: 0.9}, {Score: 1, Right: true}}
	if got := metric.CalibrationError(forecasts, 0.1); math.Abs(got-0.225) > 1e-9 {
		t.Errorf("got %v", got)
	}
}

func TestALoadedTextIsFlaggedByAnyLabel(t *testing.T) {
	a, b := []string{"a"}, []string{"b"}
	if share, loaded := metric.FlaggedLoaded([]metric.Pair[string]{{Predicted: a, Gold: b}, {Gold: b}, {Predicted: a}}); share != 0.5 || loaded != 2 {
		t.Errorf("got %v of %d", share, loaded)
	}
}

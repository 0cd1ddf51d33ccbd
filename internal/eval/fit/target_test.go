package fit_test

import (
	"slices"
	"testing"

	"github.com/suasion/suasion/internal/eval/fit"
	"github.com/suasion/suasion/internal/eval/metric"
)

func TestAThresholdForAPrecision(t *testing.T) {
	some := func(n int, score float64, right bool) []metric.Forecast {
		return slices.Repeat([]metric.Forecast{{Score: score, Right: right}}, n)
	}
	for name, c := range map[string]struct {
		forecasts []metric.Forecast
		threshold float64
		reached   bool
	}{
		"the most recall":        {slices.Concat(some(20, 0.9, true), some(1, 0.8, false), some(20, 0.7, true), some(9, 0.5, false), some(1, 0.4, true)), 0.7, true},
		"no needless alarm":      {slices.Concat(some(50, 0.9, true), some(1, 0.2, false)), 0.9, true},
		"a tie is not split":     {slices.Concat(some(20, 0.95, true), some(20, 0.95, false)), 0.9501, false},
		"a few prove too little": {some(3, 0.6, true), 0.9, false},
	} {
		if threshold, reached := fit.ForPrecision(c.forecasts, 0.9); threshold != c.threshold || reached != c.reached {
			t.Errorf("%s: %v, %v", name, threshold, reached)
		}
	}
}

func TestThresholdsForAFalseAlarmRate(t *testing.T) {
	var harmless [][]float64
	for i := range 199 {
		scores := []float64{0, 0}
		scores[i%2] = float64(i) / 250
		harmless = append(harmless, scores)
	}
	for share, want := range map[float64]int{0.005: 0, 0.05: 9, 0.8: 159} {
		thresholds := fit.ForFalseAlarms(harmless, []float64{0.4, 0.5}, share, true)
		alarms := slices.DeleteFunc(slices.Clone(harmless), func(s []float64) bool { return s[0] < thresholds[0] && s[1] < thresholds[1] })
		if len(alarms) != want {
			t.Errorf("for %v, %v gives %d false alarms", share, thresholds, len(alarms))
		}
	}
	if got := fit.ForFalseAlarms(harmless, []float64{0.4, 0.5}, 0.8, false); !slices.Equal(got, []float64{0.4, 0.5}) {
		t.Errorf("thresholds for a precision fell to %v", got)
	}
}

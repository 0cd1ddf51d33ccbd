package fit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/suasion/suasion/internal/eval/fit"
	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/model/bundle"
)

const many = 8000

// drawn gives many forecasts that the scaling would calibrate.
func drawn(truth bundle.Platt) []metric.Forecast {
	random := rand.New(rand.NewPCG(1, many))
	forecasts := make([]metric.Forecast, many)
	for i := range forecasts {
		logit := 2*random.NormFloat64() - 2
		forecasts[i] = metric.Forecast{Score: bundle.Sigmoid(logit), Right: random.Float64() < bundle.Sigmoid(truth.Slope*logit+truth.Bias)}
	}
	return forecasts
}

func repeated(count int, score float64, right bool) []metric.Forecast {
	return slices.Repeat([]metric.Forecast{{Score: score, Right: right}}, count)
}

func near(a, b bundle.Platt, within float64) bool {
	return math.Abs(a.Slope-b.Slope) <= within && math.Abs(a.Bias-b.Bias) <= within
}

func TestManyExamplesGiveEachLabelItsOwnScaling(t *testing.T) {
	first, second := bundle.Platt{Slope: 0.6, Bias: -1}, bundle.Platt{Slope: 1.2, Bias: 0.5}
	if got := fit.Platt([][]metric.Forecast{drawn(first), drawn(second)}); !near(got[0], first, 0.1) || !near(got[1], second, 0.1) {
		t.Errorf("got %+v", got)
	}
}

func TestFewExamplesGiveALabelTheSharedScaling(t *testing.T) {
	truth := bundle.Platt{Slope: 0.6, Bias: -1}
	if got := fit.Platt([][]metric.Forecast{drawn(truth), repeated(2, 0.5, true), nil}); !near(got[1], truth, 0.2) || !near(got[2], truth, 0.1) {
		t.Errorf("got %+v", got)
	}
	if got := fit.Platt([][]metric.Forecast{nil})[0]; got != (bundle.Platt{Slope: 1}) {
		t.Errorf("no examples gave %+v", got)
	}
}

func TestScalingKeepsTheOrderOfScoresThatAreAllWrong(t *testing.T) {
	got := fit.Platt([][]metric.Forecast{slices.Concat(repeated(500, 1, false), repeated(500, 0, true))})[0]
	if got.Slope <= 0 || !near(got, bundle.Platt{}, 1) {
		t.Errorf("got %+v", got)
	}
}

func TestAThresholdLeavesTheSharedOneAsFarAsItsPositivesWarrant(t *testing.T) {
	// These labels would do best to give nothing that scores 0.6.
	wantsHigher := func(positives int) []metric.Forecast {
		return slices.Concat(repeated(positives, 0.95, true), repeated(positives, 0.6, false))
	}
	shared, own := fit.Thresholds([][]metric.Forecast{drawn(bundle.Platt{Slope: 1}), wantsHigher(300), wantsHigher(6), repeated(9, 0.6, false)}, many)
	if shared < 0.2 || shared > 0.45 || own[1] < shared+0.15 || own[2] <= shared || own[2] > shared+0.03 || own[3] != shared {
		t.Errorf("shared %v, own %v", shared, own)
	}
}

func TestAFewExamplesDoNotPushAThresholdToAnExtreme(t *testing.T) {
	for count, want := range map[int][2]float64{0: {0.5, 0.5}, 4: {0.5, 0.8}, 60: {0.9, 1}} {
		forecasts := slices.Concat(repeated(count, 0.99, true), repeated(2*count, 0.9, false))
		if got, _ := fit.Thresholds([][]metric.Forecast{forecasts}, count); got < want[0] || got > want[1] {
			t.Errorf("%d examples gave %g", count, got)
		}
	}
}

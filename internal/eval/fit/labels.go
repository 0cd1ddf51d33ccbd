package fit

import (
	"math"
	"slices"

	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/model/bundle"
)

const (
	// leastSlope keeps the order of scores, even on examples that contradict the model.
	leastSlope = 0.2
	// A label with this many positives gets a threshold halfway between the shared one and its own.
	// It is high because a deployed stream differs from the examples.
	halfwayPositives = 200
)

// Platt fits each label's scaling to its forecasts. Each is shrunk towards a
// fit to all labels, and that towards the identity.
func Platt(byLabel [][]metric.Forecast) []bundle.Platt {
	shared := platt(slices.Concat(byLabel...), bundle.Platt{Slope: 1}, 0.3, 0.7)
	fits := make([]bundle.Platt, len(byLabel))
	for k, own := range byLabel {
		fits[k] = platt(own, shared, 0.1, 0.3)
	}
	return fits
}

func platt(forecasts []metric.Forecast, prior bundle.Platt, slopeDeviation, biasDeviation float64) bundle.Platt {
	samples := make([]Sample, len(forecasts))
	for i, f := range forecasts {
		samples[i] = Sample{[]float64{bundle.Logit(f.Score), 1}, f.Right}
	}
	weights := Logistic(samples, Prior{prior.Slope, slopeDeviation, leastSlope}, Prior{prior.Bias, biasDeviation, math.Inf(-1)})
	return bundle.Platt{Slope: Round(weights[0]), Bias: Round(weights[1])}
}

// Thresholds fits one threshold for all labels, and one for each that is shrunk towards it. Both aim at micro-F1.
func Thresholds(byLabel [][]metric.Forecast, examples int) (shared float64, own []float64) {
	all := slices.Concat(byLabel...)
	positives, _ := countPredicted(all, 0)
	microF1 := func(threshold float64) float64 {
		hits, predicted := countPredicted(all, threshold)
		return 2 * hits / max(1, predicted+positives)
	}
	shared = Threshold(microF1, examples, 0.5)

	// Further predictions raise F1 exactly when the share of hits among them is above half of F1.
	breakEven := microF1(shared) / 2
	for _, forecasts := range byLabel {
		alone := Threshold(func(threshold float64) float64 {
			hits, predicted := countPredicted(forecasts, threshold)
			return hits - breakEven*predicted
		}, examples, shared)
		count, _ := countPredicted(forecasts, 0)
		trust := count / (count + halfwayPositives)
		own = append(own, Round(bundle.Sigmoid(trust*bundle.Logit(alone)+(1-trust)*bundle.Logit(shared))))
	}
	return shared, own
}

func countPredicted(forecasts []metric.Forecast, threshold float64) (hits, predicted float64) {
	for _, f := range forecasts {
		if f.Score >= threshold {
			predicted++
			if f.Right {
				hits++
			}
		}
	}
	return hits, predicted
}

// Round keeps the digits that are worth storing.
func Round(x float64) float64 { return math.Round(1000*x) / 1000 }

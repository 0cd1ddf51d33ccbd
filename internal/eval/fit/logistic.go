// Package fit holds the estimators that calibration uses. It knows nothing of tasks.
package fit

import (
	"math"
	"slices"

	"github.com/suasion/suasion/internal/model/bundle"
)

// Sample is one observation. It has a feature for each weight, so a bias needs a feature of 1.
type Sample struct {
	Features []float64
	Positive bool
}

// Prior is a normal prior on one weight, cut off below Least.
type Prior struct{ Mean, Deviation, Least float64 }

// Logistic gives the most probable weights of a logistic regression. With no samples they are the priors' means.
func Logistic(samples []Sample, priors ...Prior) []float64 {
	const rounds, tolerance = 500, 1e-5
	r := regression{samples, priors, make([]float64, len(priors)), make([]float64, len(samples))}
	for j, prior := range priors {
		r.move(j, prior.Mean)
	}
	// Coordinate descent, in which a bound is only a clamp.
	for range rounds {
		before := slices.Clone(r.weights)
		for j := range priors {
			r.move(j, r.step(j))
		}
		if slices.EqualFunc(before, r.weights, func(a, b float64) bool { return math.Abs(a-b) < tolerance }) {
			break
		}
	}
	return r.weights
}

type regression struct {
	samples         []Sample
	priors          []Prior
	weights, logits []float64
}

// step is Newton's for one weight, but moves no logit by more than 1.
// The curvature changes little over that distance, so it cannot overshoot far.
func (r regression) step(j int) float64 {
	prior := r.priors[j]
	curvature := 1 / (prior.Deviation * prior.Deviation)
	gradient, largest := (r.weights[j]-prior.Mean)*curvature, 1.0
	for i, sample := range r.samples {
		x, p := sample.Features[j], bundle.Sigmoid(r.logits[i])
		gradient, curvature, largest = gradient+p*x, curvature+p*(1-p)*x*x, max(largest, math.Abs(x))
		if sample.Positive {
			gradient -= x
		}
	}
	return max(min(-gradient/curvature, 1/largest), -1/largest, prior.Least-r.weights[j])
}

func (r regression) move(j int, by float64) {
	r.weights[j] += by
	for i, sample := range r.samples {
		r.logits[i] += by * sample.Features[j]
	}
}

package fit

import "math"

// Threshold gives the multiple of 0.02 at which gain is highest, or of equally
// good ones the nearest to usual. Each is judged with its neighbours, to prefer a
// broad peak to a lucky spike, and the fewer the examples, the farther that reaches.
func Threshold(gain func(threshold float64) float64, examples int, usual float64) float64 {
	const steps = 50
	var curve [steps]float64
	for step := 1; step < steps; step++ {
		curve[step] = gain(float64(step) / steps)
	}
	best, highest := usual, math.Inf(-1)
	reach := 0.5 * math.Cbrt(100/float64(max(1, examples)))
	for step := 1; step < steps; step++ {
		// n examples cannot vouch for odds beyond n to 1, where a single confident error would push it.
		if max(step, steps-step) > examples*min(step, steps-step) {
			continue
		}
		var sum, weights float64
		for other := 1; other < steps; other++ {
			// A bell curve over logits, in which the steps near the ends are the wider ones.
			distance := math.Log(float64(other*(steps-step))/float64(step*(steps-other))) / reach
			weight := math.Exp(-distance*distance/2) / float64(other*(steps-other))
			sum, weights = sum+weight*curve[other], weights+weight
		}
		threshold, smoothed := float64(step)/steps, math.Round(1e6*sum/weights)/1e6
		if smoothed > highest || smoothed == highest && math.Abs(threshold-usual) < math.Abs(best-usual) {
			best, highest = threshold, smoothed
		}
	}
	return best
}

package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/model/bundle"
)

// Scores are published with four digits, and a bundle's threshold lies between 0 and 1.
const scoreStep, highestThreshold = 1e-4, 0.9999

func toThreshold(x float64) float64 {
	return min(max(math.Round(x*1e4)/1e4, scoreStep), highestThreshold)
}

// ForPrecision gives the threshold with the most recall at that precision. It counts one wrong
// prediction more than it sees, so that a few lucky examples prove nothing. If no threshold is
// good enough, it gives one above every wrong forecast, and no lower than the precision.
func ForPrecision(forecasts []metric.Forecast, precision float64) (threshold float64, reached bool) {
	forecasts = slices.SortedFunc(slices.Values(forecasts), func(a, b metric.Forecast) int { return cmp.Compare(b.Score, a.Score) })
	hits, hitsAtThreshold, cautious := 0.0, 0.0, precision
	for i, f := range forecasts {
		if f.Right {
			hits++
		} else {
			cautious = max(cautious, f.Score+scoreStep)
		}
		tied := i+1 < len(forecasts) && forecasts[i+1].Score == f.Score
		if !tied && f.Score > 0 && hits > hitsAtThreshold && hits/float64(i+2) >= precision {
			threshold, hitsAtThreshold = f.Score, hits
		}
	}
	if hitsAtThreshold == 0 {
		return toThreshold(cautious), false
	}
	return toThreshold(threshold), true
}

// ForFalseAlarms moves all the thresholds by one step in logits, to the lowest at which at most that share of
// the harmless texts gets a label. Each of those has a score for each threshold. As in ForPrecision, it counts
// one more false alarm than it sees. With mayLower false, thresholds that are strict enough stay.
func ForFalseAlarms(harmless [][]float64, thresholds []float64, share float64, mayLower bool) []float64 {
	margins := make([]float64, len(harmless))
	for i, scores := range harmless {
		margins[i] = math.Inf(-1)
		for k, score := range scores {
			margins[i] = max(margins[i], bundle.Logit(score)-bundle.Logit(thresholds[k]))
		}
	}
	slices.SortFunc(margins, func(a, b float64) int { return cmp.Compare(b, a) })
	if len(margins) == 0 {
		return thresholds
	}
	step := margins[max(0, int(share*float64(len(margins)+1))-1)]
	if step < 0 && !mayLower {
		return thresholds
	}
	moved := make([]float64, len(thresholds))
	for k, threshold := range thresholds {
		moved[k] = toThreshold(bundle.Sigmoid(bundle.Logit(threshold)+step) + scoreStep)
	}
	return moved
}

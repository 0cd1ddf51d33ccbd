package metric

import (
	"math"
	"slices"
)

const reliabilityBins = 10

// Forecast is a score, and whether what it claims is right.
type Forecast struct {
	Score float64
	Right bool
}

// Bin is the scores of about one size: their mean, and how often they were right.
type Bin struct {
	Count        int
	Score, Right float64
}

// Reliability sorts forecasts into ten bins of equal width, and gives those that are not empty.
func Reliability(forecasts []Forecast) []Bin {
	bins := make([]Bin, reliabilityBins)
	for _, f := range forecasts {
		bin := &bins[min(int(f.Score*reliabilityBins), reliabilityBins-1)]
		bin.Count, bin.Score, bin.Right = bin.Count+1, bin.Score+f.Score, bin.Right+count(f.Right)
	}
	bins = slices.DeleteFunc(bins, func(b Bin) bool { return b.Count == 0 })
	for i, b := range bins {
		bins[i] = Bin{b.Count, b.Score / float64(b.Count), b.Right / float64(b.Count)}
	}
	return bins
}

// CalibrationError is the expected calibration error of the scores from least up.
func CalibrationError(forecasts []Forecast, least float64) float64 {
	counted := slices.DeleteFunc(slices.Clone(forecasts), func(f Forecast) bool { return f.Score < least })
	sum := 0.0
	for _, bin := range Reliability(counted) {
		sum += float64(bin.Count) * math.Abs(bin.Score-bin.Right)
	}
	return ratio(sum, float64(len(counted)))
}

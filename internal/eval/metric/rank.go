package metric

import (
	"cmp"
	"math"
	"slices"
)

// Spearman is the rank correlation of two equally long series. Ties share
// their mean rank, and a constant series gives 0.
func Spearman(a, b []float64) float64 {
	ranksA, ranksB := centredRanks(a), centredRanks(b)
	var product, squaresA, squaresB float64
	for i := range ranksA {
		product += ranksA[i] * ranksB[i]
		squaresA += ranksA[i] * ranksA[i]
		squaresB += ranksB[i] * ranksB[i]
	}
	return ratio(product, math.Sqrt(squaresA*squaresB))
}

func centredRanks(values []float64) []float64 {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	ranks := make([]float64, len(values))
	for start, end := 0, 0; start < len(order); start = end {
		for end = start + 1; end < len(order) && values[order[end]] == values[order[start]]; {
			end++
		}
		for _, i := range order[start:end] {
			ranks[i] = float64(start+end-len(order)) / 2
		}
	}
	return ranks
}

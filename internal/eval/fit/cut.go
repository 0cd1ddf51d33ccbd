package fit

import (
	"math"
	"slices"
)

// mostCut is a screen's highest cut. Past it, a group is expected to have a label.
const mostCut = 1

// Cut gives the highest value that at most the share loss of new values are expected to fall
// below, as in split conformal prediction. It is 0 when the values are too few to tell.
func Cut(values []float64, loss float64) float64 {
	rank := int(loss * float64(len(values)+1))
	if rank == 0 {
		return 0
	}
	return math.Floor(min(slices.Sorted(slices.Values(values))[rank-1], mostCut)*1e4) / 1e4
}

package fit_test

import (
	"math/rand/v2"
	"testing"

	"github.com/suasion/suasion/internal/eval/fit"
)

func TestACutLosesNoMoreThanItsShareOfNewValues(t *testing.T) {
	const loss, rounds = 0.02, 400
	rng := rand.New(rand.NewPCG(1, 2))
	for count, least := range map[int]float64{48: 0, 60: 0.7 * loss, 1000: 0.9 * loss} {
		lost := 0.0
		for range rounds {
			values := make([]float64, count)
			for i := range values {
				values[i] = rng.Float64()
			}
			lost += fit.Cut(values, loss) / rounds // for uniform values, a cut is also the share below it
		}
		if lost < least || lost > 1.02*loss || least == 0 && lost > 0 {
			t.Errorf("cuts from %d values lose %.4f", count, lost)
		}
	}
}

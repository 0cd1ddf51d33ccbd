//go:build kafka

package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// strike is one fault, aimed at a member or a broker by its number.
type strike struct {
	fault  fault
	target int
}

// round is strikes that overlap. No two have the same target or are of one
// kind, so at most one broker is down, which Kafka promises to survive.
type round []strike

func (r round) String() string {
	var parts []string
	for _, s := range r {
		parts = append(parts, fmt.Sprintf("%s (%d)", s.fault.name, s.target))
	}
	return strings.Join(parts, ", ")
}

// plan has each kind of fault strike once in each cycle.
func plan(seed uint64, cycles int) (rounds []round) {
	random := rand.New(rand.NewPCG(seed, 1))
	for range cycles {
		left := slices.Clone(faults)
		random.Shuffle(len(left), func(i, j int) { left[i], left[j] = left[j], left[i] })
		for len(left) > 0 {
			var next round
			for _, target := range random.Perm(members)[:min(len(left), 1+random.IntN(members))] {
				next, left = append(next, strike{left[0], target}), left[1:]
			}
			rounds = append(rounds, next)
		}
	}
	return rounds
}

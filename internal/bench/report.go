package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
)

func table(title string, columns ...string) {
	fmt.Printf("\n## %s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func ratio(x, y samples) string { return fmt.Sprintf("%.2f", x.median()/y.median()) }

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// samples holds the results of one measure, in order of size.
type samples []float64

func (s samples) median() float64 { return (s[(len(s)-1)/2] + s[len(s)/2]) / 2 }

func (s samples) String() string {
	digits := 0
	if s.median() < 100 {
		digits = 1
	}
	return fmt.Sprintf("%.*f (%.*f to %.*f)", digits, s.median(), digits, s[0], digits, s[len(s)-1])
}

// interleave takes the measures in turn, round after round, so that a change in the machine's speed meets them all.
func interleave(ctx context.Context, rounds int, measures ...measure) ([]samples, error) {
	all := make([]samples, len(measures))
	for range rounds {
		for i, take := range measures {
			value, err := take(ctx)
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(os.Stderr, "%.1f ", value)
			all[i] = append(all[i], value)
			slices.Sort(all[i])
		}
		fmt.Fprintln(os.Stderr)
	}
	return all, nil
}

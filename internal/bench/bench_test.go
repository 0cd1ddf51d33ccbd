package main

import (
	"math"
	"testing"
	"time"

	"github.com/suasion/suasion/internal/text"
)

func TestALapChangesAPostForTheCacheAndNotForTheModels(t *testing.T) {
	for _, post := range []string{"Thank you friend", "Who said so?", "ask @someone", "two\nlines\n", "s p a c e d"} {
		seen := map[string]bool{}
		for lap := range 100 {
			again := cycle([]string{post}, lap)
			if got, want := text.Normalize(again).Normal, text.Normalize(post).Normal; got != want || seen[again] {
				t.Fatalf("lap %d reads %q for %q; seen before: %t", lap, got, want, seen[again])
			}
			seen[again] = true
		}
	}
}

func TestARateIsRightWhenAPollMeetsHalfABurst(t *testing.T) {
	const burst, period, publishing, window = 512, 3 * time.Second, 90 * time.Millisecond, 4 * time.Second
	m := newMeter(burst, window)
	for now := period; m.timed() < window; now += pollInterval {
		part := min(1, float64(now%period)/float64(publishing))
		m.see(now, int(burst*(float64(now/period-1)+part)))
	}
	if got, want := m.rate(), burst/period.Seconds(); math.Abs(got/want-1) > 0.01 {
		t.Errorf("got %.1f posts a second, want %.1f", got, want)
	}
}

func TestSharesKeepTheirPlacesWhenATierSettlesNothing(t *testing.T) {
	m := metrics{"suasion_settled_total/techniques/1": 30, "suasion_settled_total/techniques/3": 10, "suasion_settled_total/other/1": 5}
	if got, want := m.settled(), "75.0%, 0.0%, 25.0%"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

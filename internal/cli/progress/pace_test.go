package progress

import (
	"testing"
	"time"
)

func TestTimeLeftFollowsTheRecentPace(t *testing.T) {
	var p Pace
	for _, step := range []struct {
		second, finished int64
		want             string
	}{
		{0, 500, "unknown"}, // resumed, and waiting to join
		{20, 500, "unknown"},
		{30, 600, "40s"},
		{55, 700, "1m15s"},
		{100, 700, "unknown"},
	} {
		if got := p.TimeLeft(time.Unix(step.second, 0), step.finished, 1000); got != step.want {
			t.Errorf("at %ds: %s, want %s", step.second, got, step.want)
		}
	}
}

package task

import (
	"slices"
	"testing"

	"github.com/suasion/suasion/internal/model/bundle"
)

func TestPriorityOrdersTexts(t *testing.T) {
	head := &bundle.Head{Labels: []string{"a", "b", "c", "d", "e", "heavy"}, Threshold: 0.4, Weights: map[string]float64{"heavy": bundle.MaxWeight}}
	last := -1.0
	for _, scores := range [][]float32{
		{.39, .39, .39, .39, .39, .39},
		{.41, .41, .41, .41, .41, 0},
		{.98, 0, 0, 0, 0, 0},
		{.99, 0, 0, 0, 0, 0},
		{.8, .8, 0, 0, 0, 0},
		{.8, .8, .8, 0, 0, 0},
		{1, 1, 1, 1, .999, 0},
		{1, 1, 1, 1, 1, 0},
		{0, 0, 0, 0, 0, .5},
		{1, 1, 1, 1, .99, 1},
		{1, 1, 1, 1, 1, 1},
	} {
		got := priority(head, [][]float32{scores})
		if got <= last || got >= 1 || last < 0 && got != 0 {
			t.Errorf("%v has %v, after %v", scores, got, last)
		}
		last = got
	}
}

func TestLengthAddsNoPriority(t *testing.T) {
	head := &bundle.Head{Labels: []string{"a", "b", "c"}, Threshold: 0.4}
	short := [][]float32{{.9, 0, 0}}
	long := slices.Repeat([][]float32{{0, .8, 0}, {.9, 0, 0}, {0, 0, .7}, {.3, .3, .3}}, 50)
	if a, b := priority(head, short), priority(head, long); a != b {
		t.Errorf("the short text has %v, and the long one %v", a, b)
	}
}

package rates_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/cli/rates"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

func TestTheAdviceForOnePercent(t *testing.T) {
	rising := func(n int) (priorities []float64) {
		for i := range n {
			priorities = append(priorities, float64(i)/10_000)
		}
		return priorities
	}
	for want, priorities := range map[string][]float64{
		"--flag-above 0.297 flags 30 of these 3000 posts (1%); of more like them, expect 0.701% to 1.42%": rising(3000),
		"needs 2000 scored posts or more\n--flag-above 0.0495 flags 5 of":                                 rising(500),
		"the sample is too small":               rising(99),
		"--flag-above 0.9 flags 100 of":         slices.Concat(rising(2900), slices.Repeat([]float64{0.9}, 100)),
		"--flag-above 0.5 flags 1 of":           append(make([]float64, 2999), 0.5),
		"no post has a priority above 0":        make([]float64, 3000),
		"no post was scored, so there are no r": nil,
	} {
		sample, err := rates.NewSample([]pipeline.Task{{Name: "techniques", Kind: "multi-label"}})
		for _, priority := range priorities {
			if err == nil {
				err = sample.Add(record.Result{Priority: &priority})
			}
		}
		if got := strings.Join(sample.Report(0.01), "\n"); err != nil || !strings.Contains(got, want) {
			t.Errorf("want %q, got %v:\n%s", want, err, got)
		}
	}
}

func TestAShareIsAPercentageOrAFraction(t *testing.T) {
	for text, valid := range map[string]bool{"1%": true, "0.01": true, "1": false, "0": false, "100%": false, "NaN": false, "top": false} {
		var share rates.Share
		if err := share.Set(text); valid != (err == nil) || valid && share != 0.01 {
			t.Errorf("%s: %v, %v", text, share, err)
		}
	}
}

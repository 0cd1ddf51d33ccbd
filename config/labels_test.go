package config_test

import (
	"strings"
	"testing"

	"github.com/suasion/suasion/config"
)

func TestLabelsKeepTheirCommasFromEverySource(t *testing.T) {
	const vague, names = "Obfuscation, Intentional vagueness, Confusion", "own:Name calling/Labeling"
	for _, s := range []sources{
		{file: "weight:\n  " + vague + ": 2\n  " + names + ": 0.5\n"},
		{file: `weight: {"` + vague + `": 2, "` + names + `": .5}`},
		{file: "weight:\n- " + vague + "=2\n- " + names + "=0.5\n"},
		{environ: []string{"SUASION_WEIGHT=" + vague + "=2, " + names + "=0.5"}},
		{args: []string{"--weight", vague + "=2", "--weight", names + " = 5e-1"}},
		{file: "weight:\n  " + vague + ": 2\n  " + names + ": 9\n", environ: []string{"SUASION_WEIGHT=" + names + "=8"}, args: []string{"--weight", names + "=0.5"}},
	} {
		expect(t, s, func(want *config.Settings) { want.Weights = config.ByLabel{vague: 2, names: 0.5} })
	}
}

func TestWrongRankingSettingsAreRefused(t *testing.T) {
	for file, want := range map[string]string{
		"threshold: 0.5":               "a label with a number",
		"threshold: {Smears: high}":    "a label with a number",
		"weight: {Smears: .nan}":       "a label with a number",
		"weight: {Vague, Confused: 2}": "quote a label that has a comma",
		"flag_above: 1%":               "--flag-share",
	} {
		if _, err := (sources{file: file}).load(t); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", file, err)
		}
	}
}

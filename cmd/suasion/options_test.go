package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/kafkatest"
)

func settingsOf(t *testing.T, args ...string) (config.Settings, error) {
	t.Helper()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	config.AddFlags(flags, config.Defaults(), config.Kafka, config.Posts, config.Models)
	kafkatest.Must(t, flags.Parse(args))
	return loadSettings(flags, config.Defaults(), nil)
}

func TestAWrongOptionIsNamedByItsSetting(t *testing.T) {
	for want, args := range map[string]string{
		`workers is "-1"`: "--workers -1",
		`gpus is "1": it must be numbers from 0 up, each once`:               "--device cuda --gpus 1,1",
		`tasks is "a.b": it must be the name of a task, such as techniques,`: "--tasks a.b",
		`offset_unit is "chars"`:                          "--offset-unit chars",
		`preset is "twitter": it must be among bluesky, `: "--preset twitter",
		`setting input_text: "a||b"`:                      "--input-text a||b",
		`discourse_min_words is "-1"`:                     "--discourse-min-words -1",
		"en or any\nsetting cache_posts":                  "--languages de --cache-posts -1",
	} {
		if _, err := settingsOf(t, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEachDeviceHasItsOwnDefaults(t *testing.T) {
	for args, want := range map[string]string{
		"--workers 3":   "[] 3 {256 0s 0 false false}",
		"--device cuda": "[0] 2 {16384 0s 0 true false}",
		"--device cuda --gpus 2,0 --batch-tokens 99": "[2 0] 2 {99 0s 0 true false}",
	} {
		s, err := settingsOf(t, strings.Fields(args)...)
		runtime := inference.Runtime(optionsOf(s).Runtime)
		policy := runtime.Batching()
		if s.Device == config.CPU {
			policy.RunCost = 0 // it depends on the processor
		}
		if got := fmt.Sprint(runtime.GPUs, " ", runtime.WorkersPerDevice(), " ", policy); err != nil || got != want {
			t.Errorf("%s: got %s, %v", args, got, err)
		}
	}
}

func TestAModelsFolderMayHaveACommaInItsName(t *testing.T) {
	for _, name := range []string{"a,b", "a, b"} {
		folder := filepath.Join(t.TempDir(), name)
		kafkatest.Must(t, os.Mkdir(folder, 0o700))
		s, err := settingsOf(t, "--models", folder)
		if got := optionsOf(s).Models; err != nil || !slices.Equal(got, []string{folder}) {
			t.Errorf("got %q (%v)", got, err)
		}
	}
}

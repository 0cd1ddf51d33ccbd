package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
)

func TestVersionAndCheckShowEachBundlesTerms(t *testing.T) {
	models := modeltest.CopyStarter(t)
	modeltest.EditManifest(t, filepath.Join(models, "techniques"), func(m *bundle.Manifest) { m.Terms, m.ResearchOnly = "For anyone.", false })
	modeltest.EditManifest(t, filepath.Join(models, "discourse"), func(m *bundle.Manifest) { m.Terms, m.ResearchOnly = "Ask first.", true })
	for _, args := range [][]string{{"version"}, {"check", "--brokers", blueskyTopic(t).Addr(), "--preset", "bluesky"}} {
		result := runToEnd(t, "", append(args, "--models", models)...)
		for _, want := range []string{" For anyone.\n", " For research and evaluation only. Ask first.\n"} {
			if !strings.Contains(result.stdout, want) {
				t.Errorf("%s: want %q, got %+v", args[0], want, result)
			}
		}
	}
}

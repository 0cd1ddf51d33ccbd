package config_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"github.com/suasion/suasion/config"
)

var update = flag.Bool("update", false, "write the tables of docs/settings.md anew")

func settingsTable(scope config.Scope) string {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	config.AddFlags(flags, config.Defaults(), scope)
	table := "| key | default | meaning |\n|---|---|---|\n"
	flags.VisitAll(func(f *pflag.Flag) {
		meaning, byDefault, described := strings.Cut(strings.TrimSuffix(f.Usage, ")"), " (default: ")
		if value := strings.Trim(f.DefValue, "[]"); !described && value != "" {
			byDefault = "`" + value + "`"
		}
		if f.Name != "config" {
			table += fmt.Sprintf("| `%s` | %s | %s |\n", strings.ReplaceAll(f.Name, "-", "_"), byDefault, meaning)
		}
	})
	return table
}

func TestTheReferenceIsGeneratedFromTheSettings(t *testing.T) {
	const path = "../docs/settings.md"
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := string(content)
	for _, scope := range []config.Scope{config.Kafka, config.Posts, config.Models, config.Monitoring, config.Serving} {
		mark := fmt.Sprintf("<!-- make settings-reference writes this table: %s -->\n\n", scope)
		table := regexp.MustCompile(regexp.QuoteMeta(mark) + `(\|.*\n)+`)
		if !table.MatchString(want) {
			t.Fatalf("%s has no table after %s", path, mark)
		}
		want = table.ReplaceAllLiteralString(want, mark+settingsTable(scope))
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, string(content)); diff != "" {
		t.Errorf("run \"make settings-reference\":\n%s", diff)
	}
}

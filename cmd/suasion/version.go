package main

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/onnx"
	"github.com/suasion/suasion/internal/task"
)

// commit is set by the Makefile.
var commit = "unknown"

func versionCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "version",
		Short: "Name the commit, the runtime, and the models with their terms",
		Args:  cobra.NoArgs,
	}, func(cmd *cobra.Command, settings config.Settings, _ []string) error {
		line := func(name string, parts ...string) {
			_, _ = fmt.Fprintf(cmd.OutOrStdout(), "%-14s%s\n", name, strings.Join(parts, "  "))
		}
		line("suasion", commit, runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
		if err := onnx.Load(settings.ONNXRuntime); err != nil {
			return err
		}
		line("onnxruntime", onnx.Version(), settings.ONNXRuntime)
		set, err := bundle.OpenSet(settings.Models)
		for _, t := range task.All {
			if set[t.Name] != nil {
				line(t.Name, t.ModelID(set), set[t.Name].Dir)
				line("", termsOf(set[t.Name]))
			}
		}
		return err
	}, config.Models)
}

func termsOf(b *bundle.Bundle) string { return cmp.Or(b.TermsOfUse(), "It states no terms.") }

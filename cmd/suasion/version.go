package main

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/model/onnx"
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
			_, _ = fmt.Fprintf(cmd.OutOrStdout(), "%-13s %s\n", name, strings.Join(parts, "  "))
		}
		line("suasion", commit, runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
		found, err := engineConfig(settings)
		if err == nil {
			err = onnx.Load(found.Library)
		}
		if err != nil {
			return err
		}
		line("onnxruntime", onnx.Version(), found.Library)
		tasks, err := found.Served()
		for _, t := range tasks {
			line(t.Name, t.ModelID(), t.Bundle.Dir)
			line("", orNoTerms(t.Bundle.TermsOfUse()))
		}
		return err
	}, config.Models)
}

func orNoTerms(terms string) string { return cmp.Or(terms, "It states no terms.") }

package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/pipeline/extract"
	"github.com/suasion/suasion/pipeline/task"
)

// completeSettings lets a shell offer the values of those of the command's flags that have few.
func completeSettings(cmd *cobra.Command) {
	for flag, values := range map[string][]string{
		"device":         {config.CPU, config.CUDA},
		"languages":      {"en", "any"},
		"offset-unit":    {"codepoint", "utf16", "byte"},
		"preset":         slices.Sorted(maps.Keys(extract.Presets))[1:], // the first is the default, with no name
		"sasl-mechanism": {"plain", "scram-sha-256", "scram-sha-512"},
		"tasks":          task.Names(task.All),
	} {
		// It fails only where the command has no such flag.
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
	}
}

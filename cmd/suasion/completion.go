package main

import (
	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/pipeline"
)

// completeSettings lets a shell offer the values of those of the command's flags that have few.
func completeSettings(cmd *cobra.Command) {
	for flag, values := range map[string][]string{
		"device":         {config.CPU, config.CUDA},
		"languages":      {"en", "any"},
		"offset-unit":    {string(text.CodePoint), string(text.UTF16), string(text.Byte)},
		"preset":         pipeline.Presets(),
		"sasl-mechanism": config.SASLMechanisms,
		"tasks":          bundle.StandardTasks,
	} {
		// It fails only where the command has no such flag.
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
	}
}

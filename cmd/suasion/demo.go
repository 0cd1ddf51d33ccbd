package main

import (
	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/demo"
	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/pipeline"
)

func demoCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "demo",
		Short: "Run sample records through an embedded broker and show the results",
		Args:  cobra.NoArgs,
	}, func(cmd *cobra.Command, settings config.Settings, _ []string) error {
		// The samples have no keys, and the highlighting counts code points.
		settings.IDFromKey, settings.OffsetUnit = false, string(text.CodePoint)
		settings.UsePreset("")
		settings.FlagAbove = ""
		out := cmd.OutOrStdout()
		return withPipeline(settings, func(p *pipeline.Pipeline) error {
			return demo.Run(cmd.Context(), p, newLogger(cmd.ErrOrStderr(), zap.ErrorLevel), out, wantsColour(out))
		})
	}, config.Models)
}

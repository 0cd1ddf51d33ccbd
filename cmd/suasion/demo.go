package main

import (
	"os"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/demo"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/text"
)

func demoCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "demo",
		Short: "Run sample records through an embedded broker and show the results",
		Args:  cobra.NoArgs,
	}, func(cmd *cobra.Command, settings config.Settings, _ []string) error {
		settings.OffsetUnit = string(text.CodePoint) // which the highlighting counts in
		out := cmd.OutOrStdout()
		colour := isTerminal(out) && os.Getenv("NO_COLOR") == ""
		return withPipeline(settings, func(p *pipeline.Pipeline) error {
			return demo.Run(cmd.Context(), settings, p, newLogger(cmd.ErrOrStderr(), zap.ErrorLevel), out, colour)
		})
	}, config.Models)
}

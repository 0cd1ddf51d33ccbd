package main

import (
	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/service"
)

func runCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "run",
		Short: "Score a Kafka topic and publish the results, until stopped",
		Args:  cobra.NoArgs,
	}, func(cmd *cobra.Command, settings config.Settings, _ []string) error {
		return withPipeline(settings, func(p *pipeline.Pipeline) error {
			return service.Run(cmd.Context(), settings, p, newLogger(cmd.ErrOrStderr(), zap.InfoLevel))
		})
	}, config.Kafka, config.Posts, config.Models)
}

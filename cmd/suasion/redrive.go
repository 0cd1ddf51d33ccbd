package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/producer"
)

func redriveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "redrive",
		Short: "Score the dead letters again, under their original source, and exit",
		Args:  cobra.NoArgs,
	}
	flags := addHistoryFlags(cmd)

	withSettings(cmd, func(cmd *cobra.Command, settings config.Settings, _ []string) error {
		flags.inputs, settings.Topics = settings.Topics, []string{producer.Topics{Prefix: settings.OutputPrefix}.Dead()}
		return scoreHistory(cmd, settings, flags, func(ctx context.Context, h history) (replay.Summary, error) {
			return replay.Redrive(ctx, h.kafka, h.options, h.handle)
		})
	}, config.Kafka, config.Posts, config.Models, config.Monitoring)

	cmd.Flags().Lookup("topic").Usage = "the service's input topics, where later edits and deletions are looked for, as in those that the letters name"
	cmd.Flags().Lookup("listen").Usage += listenOnlyByFlag
	cmd.Flags().Lookup("group").Usage = "the live group, which is left alone; redrive keeps its place in GROUP.redrive"
	return cmd
}

package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/internal/service"
)

const prefixFlag = "output-prefix"

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay --from A [--to B] [--job NAME]",
		Short: "Score a range of the input topics and exit, leaving the live group and its output alone",
		Args:  cobra.NoArgs,
	}
	var request replay.Request
	now := time.Now()
	cmd.Flags().Var(boundFlag{&request.From, now}, "from",
		"start of the range: earliest, latest, a date, an RFC 3339 time, an age such as 48h, or offsets such as 0:100,1:250")
	cmd.Flags().Var(boundFlag{&request.To, now}, "to", "end of the range, which is left out; written like --from (default: latest)")
	cmd.Flags().StringVar(&request.Job, "job", "", "keep the range and the progress in Kafka under this name, to resume it or share it")
	flags := addHistoryFlags(cmd)

	withSettings(cmd, func(cmd *cobra.Command, settings config.Settings, _ []string) error {
		// A settings file or an environment variable that the live service shares must not send a replay to its topics.
		if !cmd.Flags().Changed(prefixFlag) {
			settings.OutputPrefix += replay.OwnSuffix
		}
		if err := request.Validate(); err != nil {
			return err
		}
		for _, topic := range service.OutputTopics(settings.OutputPrefix, bundle.StandardTasks) {
			if slices.Contains(settings.Topics, topic) {
				return fmt.Errorf("topic %q would be both input and output: give another --%s", topic, prefixFlag)
			}
		}
		flags.inputs = settings.Topics
		return scoreHistory(cmd, settings, flags, func(ctx context.Context, h history) (replay.Summary, error) {
			request.Topics, request.Tasks, request.FlagAbove = settings.Topics, h.tasks, settings.LeastFlagged()
			return replay.Run(ctx, h.kafka, request, h.options, h.handle)
		})
	}, config.Kafka, config.Posts, config.Models, config.Monitoring)

	prefix := cmd.Flags().Lookup(prefixFlag)
	prefix.Usage, prefix.DefValue = prefix.Usage+" (default: the configured prefix and "+replay.OwnSuffix+")", ""
	cmd.Flags().Lookup("listen").Usage += listenOnlyByFlag
	cmd.Flags().Lookup("group").Usage = "the live group, which is left alone; a job's group is GROUP.replay.NAME"
	return cmd
}

type boundFlag struct {
	*replay.Bound
	now time.Time
}

func (boundFlag) Type() string { return "bound" }

func (f boundFlag) Set(text string) (err error) {
	*f.Bound, err = replay.ParseBound(text, f.now)
	return err
}

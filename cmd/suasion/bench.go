package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/speed"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// Reading a file stops at either of these, which are a fair sample of any stream.
const mostBenchPosts, mostBenchBytes = 20_000, 32 << 20

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "bench [FILE]",
		Short:   "Check this device's answers against the CPU's, and measure its speed, with no Kafka",
		Example: "  suasion bench --device cuda\n  suasion bench --duration 10s posts.jsonl",
		Args:    cobra.MaximumNArgs(1),
	}
	format := cmd.Flags().String("format", "", formatHelp)
	duration := cmd.Flags().Duration("duration", time.Minute, "about how long to measure for, besides loading the models")
	withSettings(cmd, func(cmd *cobra.Command, settings config.Settings, args []string) (err error) {
		if *duration <= 0 || *duration > 10*time.Minute {
			return errors.New("--duration must be above 0s and at most 10m")
		}
		trial := speed.Trial{Options: optionsOf(settings), Texts: speed.Posts(), Duration: *duration}
		if trial.Engine, err = engineConfig(settings); err != nil {
			return err
		}
		if len(args) > 0 {
			if trial.Texts, err = readTexts(cmd, settings, *format, args); err != nil {
				return err
			}
		}
		return trial.Run(cmd.Context(), cmd.OutOrStdout())
	}, config.Posts, config.Models)
	for _, unused := range []string{"cache-posts", "copy-fields"} {
		cmd.Flags().Lookup(unused).Hidden = true
	}
	return cmd
}

// readTexts gives the texts of a file's first posts that would be scored.
func readTexts(cmd *cobra.Command, settings config.Settings, format string, args []string) (texts []string, err error) {
	file, err := openRecordFile(cmd, &settings, format, args)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	dryRun, err := pipeline.NewDryRun(optionsOf(settings))
	if err != nil {
		return nil, err
	}
	size, enough := 0, errors.New("enough")
	err = file.reader.Each(file.input, func(r record.Record) error {
		preview, err := dryRun.Try(cmd.Context(), r)
		if err == nil && preview.Outcome == record.Scored && preview.Clarification == "" {
			if texts, size = append(texts, preview.Text), size+len(preview.Text); len(texts) == mostBenchPosts || size >= mostBenchBytes {
				return enough
			}
		}
		return cmp.Or(err, cmd.Context().Err())
	})
	if err != nil && !errors.Is(err, enough) {
		return nil, err
	} else if len(texts) == 0 {
		return nil, errors.New("the input has no text that would be scored; see --preset and --format")
	}
	return texts, nil
}

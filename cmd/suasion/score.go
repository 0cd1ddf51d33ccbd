package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cli/files"
	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

func scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score [FILE]",
		Short: "Score a file or standard input, with no Kafka",
		Args:  cobra.MaximumNArgs(1),
	}
	format := cmd.Flags().String("format", "", formatHelp)
	var view scoreView
	cmd.Flags().BoolVar(&view.pretty, "pretty", false, "print for a person, with spans highlighted")
	cmd.Flags().Var(&view.share, "flag-share", "in place of the results, "+flagShareHelp)
	return withSettings(cmd, func(cmd *cobra.Command, settings config.Settings, args []string) (err error) {
		file, err := openRecordFile(cmd, &settings, *format, args)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		return score(cmd, settings, file.reader, file.input, view)
	}, config.Posts, config.Models)
}

func score(cmd *cobra.Command, settings config.Settings, reader files.Reader, input io.Reader, view scoreView) error {
	if view.pretty {
		settings.OffsetUnit = string(text.CodePoint)
	}

	out := cmd.OutOrStdout()
	return withPipeline(settings, func(p *pipeline.Pipeline) error {
		output, err := view.output(cmd, settings, p)
		if err != nil {
			return err
		}
		work := &scoring{input: input}
		stopProgress := func() {}
		// Results on the same terminal are progress enough, and would tear the bar.
		if isTerminal(cmd.ErrOrStderr()) && (view.share > 0 || !isTerminal(out)) {
			stopProgress = work.follow(cmd.ErrOrStderr())
		}
		outcomes, err := scoreAll(cmd.Context(), p.Stream, reader, work, output.show)
		stopProgress()
		if err != nil {
			return err
		}
		return cmp.Or(output.finish(), conclude(outcomes, reader.Format, cmd.ErrOrStderr()))
	})
}

// streamFunc is a function like pipeline.Stream.
type streamFunc func(context.Context, <-chan record.Record, chan<- record.Result) error

func scoreAll(ctx context.Context, stream streamFunc, reader files.Reader, work *scoring, show func(record.Result) error) (map[record.Outcome]int, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	records, results := make(chan record.Record), make(chan record.Result)
	read, streamed := make(chan error, 1), make(chan error, 1)
	go func() {
		defer close(records)
		read <- reader.Each(work, func(r record.Record) error {
			work.recordsRead.Add(1)
			select {
			case records <- r:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	go func() { streamed <- stream(ctx, records, results) }()

	outcomes := map[record.Outcome]int{}
	for result := range results {
		outcomes[result.Outcome]++
		work.finished.Add(1)
		if err := show(result); err != nil {
			cancel()
			return nil, cmp.Or(err, <-streamed)
		}
	}
	// A reader that is blocked on a terminal cannot be stopped, so it is only
	// waited for once the stream has seen its end.
	if err := <-streamed; err != nil {
		return nil, fmt.Errorf("stopped before the end of the input: %w", err)
	}
	return outcomes, <-read
}

func conclude(outcomes map[record.Outcome]int, format files.Format, log io.Writer) error {
	failed, skipped, others := outcomes[record.Failed], outcomes[record.Skipped], outcomes[record.Scored]+outcomes[record.Deleted]
	switch {
	case failed > 0 && skipped+others == 0 && format == files.JSONLines:
		return errors.New("every record failed; the input was read as JSON, so see --format and --preset")
	case failed > 0:
		return fmt.Errorf("%d of the records failed", failed)
	case skipped > 0 && others == 0:
		_, _ = fmt.Fprintln(log, "suasion: every record was skipped")
	}
	return nil
}

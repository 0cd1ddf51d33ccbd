package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/lines"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/record"
)

func scoreCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "score [FILE]",
		Short: "Score JSON Lines from a file or standard input, with no Kafka",
		Args:  cobra.MaximumNArgs(1),
	}, score, config.Posts, config.Models)
}

func score(cmd *cobra.Command, settings config.Settings, args []string) (err error) {
	input := cmd.InOrStdin()
	if len(args) == 1 && args[0] != "-" {
		file, openErr := os.Open(args[0])
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		input = file
	}
	settings.IDFromKey = false // a line has no key
	return withPipeline(settings, func(p *pipeline.Pipeline) error {
		return scoreLines(cmd.Context(), p, input, settings.MaxRecordBytes, cmd.OutOrStdout())
	})
}

func scoreLines(ctx context.Context, p *pipeline.Pipeline, input io.Reader, limit int, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	records, results := make(chan record.Record), make(chan record.Result)
	read, streamed := make(chan error, 1), make(chan error, 1)
	go func() {
		read <- readRecords(ctx, input, limit, records)
		close(records)
	}()
	go func() { streamed <- p.Stream(ctx, records, results) }()

	failures, err := printResults(out, results)
	if err != nil {
		cancel()
		<-streamed
		return err
	}
	// A reader that is blocked on a terminal cannot be stopped, so it is only
	// waited for once the stream has seen its end.
	if err := <-streamed; err != nil {
		return fmt.Errorf("stopped before the end of the input: %w", err)
	}
	if err := <-read; err != nil || failures == 0 {
		return err
	}
	return fmt.Errorf("%d of the records failed", failures)
}

func readRecords(ctx context.Context, input io.Reader, limit int, records chan<- record.Record) error {
	return lines.Each(input, limit, func(number int, line []byte) error {
		select {
		case records <- record.Record{Source: record.Source{Offset: int64(number)}, Value: line}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

type unscoredLine struct {
	ID      string         `json:"id"`
	Outcome record.Outcome `json:"outcome"`
	Reason  string         `json:"reason"`
}

func printResults(out io.Writer, results <-chan record.Result) (failures int, err error) {
	for result := range results {
		if result.Outcome == record.Failed {
			failures++
		}
		if result.Outcome != record.Scored {
			if err := printJSON(out, unscoredLine{result.ID, result.Outcome, result.Reason}); err != nil {
				return failures, err
			}
		}
		for _, message := range result.Messages {
			if message.Value == nil {
				continue // a tombstone means nothing outside a topic
			}
			if _, err := fmt.Fprintf(out, "%s\n", message.Value); err != nil {
				return failures, err
			}
		}
	}
	return failures, nil
}

func printJSON(out io.Writer, value any) error {
	line, err := pipeline.Marshal(value)
	if err == nil {
		_, err = fmt.Fprintf(out, "%s\n", line)
	}
	return err
}

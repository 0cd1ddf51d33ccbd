package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/internal/service"
	"github.com/suasion/suasion/internal/service/monitor"
	"github.com/suasion/suasion/pipeline"
)

const listenOnlyByFlag = "; a file or environment variable does not set it here"

// history is what replay and redrive both work with.
type history struct {
	kafka   *cluster.Cluster
	tasks   []string
	options replay.Options
	handle  consumer.Handler
}

// historyFlags are those that replay and redrive share, beyond the settings.
type historyFlags struct {
	rate           float64
	window         int
	skipUnreadable bool
	// inputs are the configured input topics, which redrive only checks.
	inputs []string
}

func addHistoryFlags(cmd *cobra.Command) *historyFlags {
	var flags historyFlags
	cmd.Flags().Float64Var(&flags.rate, "rate", 0, "most records a second for this process (default: no limit)")
	cmd.Flags().IntVar(&flags.window, "window", replay.DefaultWindow, "ids that one reading of the history checks for later edits and deletions; more take more memory")
	cmd.Flags().BoolVar(&flags.skipUnreadable, "skip-unreadable", false, "go on past corrupt batches in that history, although a deletion in one is then missed")
	return &flags
}

// scoreHistory loads the models, connects, calls work and prints its summary.
func scoreHistory(cmd *cobra.Command, settings config.Settings, flags *historyFlags, work func(context.Context, history) (replay.Summary, error)) error {
	var terminal io.Writer
	if isTerminal(cmd.ErrOrStderr()) {
		terminal = cmd.ErrOrStderr()
	}
	display := replay.NewDisplay(cmd.OutOrStdout(), terminal, newLogger(cmd.ErrOrStderr(), zap.InfoLevel))
	options := replay.Options{LiveGroup: settings.Group, OutputPrefix: settings.OutputPrefix, Rate: flags.rate, DrainTimeout: settings.DrainTimeout, Display: display}
	options.Rack, options.MaxRecordBytes = settings.Rack, settings.MaxRecordBytes
	if err := options.Validate(); err != nil {
		return err
	}
	if flags.window < 1 {
		return fmt.Errorf("--window is %d: it must be a number of ids, at least 1", flags.window)
	}

	// The live service may share the settings and the host, and then has that port.
	if !cmd.Flags().Changed("listen") {
		settings.Listen = ""
	}

	metrics := monitor.New()
	err := withObservedPipeline(settings, metrics, func(p *pipeline.Pipeline) error {
		watch, err := service.NewWatch(cmd.Context(), settings, p, metrics, display.Log())
		if err != nil {
			return err
		}
		defer watch.Close()
		kafka, err := service.Connect(cmd.Context(), settings, p.Outputs(), display.Log())
		if err != nil {
			return err
		}
		defer kafka.Close()
		out, tally := service.NewProducer(kafka, settings, display.Log()), replay.Tally{}
		watch.Follow(out)
		options.Status = &watch.Status
		options.Guard = &replay.Guard{Pipeline: p, Repairs: service.NewProducer(kafka, settings, display.Log()), Inputs: flags.inputs, Window: flags.window}
		options.Guard.SkipUnreadable = flags.skipUnreadable
		summary, err := work(cmd.Context(), history{kafka, p.TaskNames(), options, service.NewHandler(kafka, settings, p, out, display.Log(), tally.Count)})
		if err != nil {
			return err
		}
		tally.Refused(out.Stats().RefusedResults)
		return errors.Join(summary.Write(cmd.OutOrStdout(), tally), summary.Err())
	})
	if cmd.Context().Err() != nil && errors.Is(err, context.Canceled) {
		return errors.New("stopped before any record was read")
	}
	return err
}

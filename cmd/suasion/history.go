package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/internal/service"
	"github.com/suasion/suasion/pipeline"
)

// history is what replay and redrive both work with.
type history struct {
	kafka   *cluster.Cluster
	tasks   []string
	options replay.Options
	handle  consumer.Handler
}

// scoreHistory loads the models, connects, calls work and prints its summary.
func scoreHistory(cmd *cobra.Command, settings config.Settings, rate float64, work func(context.Context, history) (replay.Summary, error)) error {
	var terminal io.Writer
	if isTerminal(cmd.ErrOrStderr()) {
		terminal = cmd.ErrOrStderr()
	}
	display := replay.NewDisplay(cmd.OutOrStdout(), terminal, newLogger(cmd.ErrOrStderr(), zap.InfoLevel))
	options := replay.Options{LiveGroup: settings.Group, OutputPrefix: settings.OutputPrefix, Rate: rate, DrainTimeout: settings.DrainTimeout, Display: display}
	if err := options.Validate(); err != nil {
		return err
	}

	err := withPipeline(settings, func(p *pipeline.Pipeline) error {
		kafka, err := service.Connect(cmd.Context(), settings, p.TaskNames(), display.Log())
		if err != nil {
			return err
		}
		defer kafka.Close()
		out, tally := service.NewProducer(kafka, settings, display.Log()), replay.Tally{}
		summary, err := work(cmd.Context(), history{kafka, p.TaskNames(), options, service.Handler(p, out, tally.Count)})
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

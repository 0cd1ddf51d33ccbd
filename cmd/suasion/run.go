package main

import (
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/service"
	"github.com/suasion/suasion/internal/service/monitor"
	"github.com/suasion/suasion/pipeline"
)

func runCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "run",
		Short: "Score Kafka topics and publish the results, until stopped; SIGHUP reloads the models",
		Args:  cobra.NoArgs,
	}, run, config.Kafka, config.Posts, config.Models, config.Monitoring)
}

func run(cmd *cobra.Command, settings config.Settings, _ []string) error {
	options, err := optionsWithRegistry(settings)
	if err != nil {
		return err
	}
	return withReloads(cmd, options, func(p *pipeline.Pipeline, metrics *monitor.Metrics, log *zap.Logger) error {
		return service.Run(cmd.Context(), settings, p, metrics, log)
	})
}

// withReloads loads the models for the duration of use, and again at each SIGHUP.
func withReloads(cmd *cobra.Command, options pipeline.Options, use func(*pipeline.Pipeline, *monitor.Metrics, *zap.Logger) error) error {
	// Caught before the models load, since SIGHUP would otherwise end the process.
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	log, metrics := newLogger(cmd.ErrOrStderr(), zap.InfoLevel), monitor.New()

	return withOptions(options, metrics, func(p *pipeline.Pipeline) error {
		var reloader sync.WaitGroup
		reloader.Go(func() {
			for range hangUps {
				reload(p, metrics, log)
			}
		})
		err := use(p, metrics, log)
		signal.Stop(hangUps)
		close(hangUps)
		reloader.Wait()
		return err
	})
}

func reload(p *pipeline.Pipeline, metrics *monitor.Metrics, log *zap.Logger) {
	err := p.Reload()
	metrics.Reloaded(err)
	if err != nil {
		log.Error("the new models did not load; the old ones go on", zap.Error(err))
		return
	}
	log.Info("models reloaded", zap.Any("models", service.ModelIDs(p)))
}

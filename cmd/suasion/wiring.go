package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/pipeline"
)

// withSettings gives a command the flags of some scopes, and runs it with the loaded settings.
func withSettings(cmd *cobra.Command, run func(*cobra.Command, config.Settings, []string) error, scopes ...config.Scope) *cobra.Command {
	return withDefaults(cmd, config.Defaults(), run, scopes...)
}

// withDefaults is withSettings for a command with defaults of its own.
func withDefaults(cmd *cobra.Command, defaults config.Settings, run func(*cobra.Command, config.Settings, []string) error, scopes ...config.Scope) *cobra.Command {
	config.AddFlags(cmd.Flags(), defaults, scopes...)
	completeSettings(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := loadSettings(cmd.Flags(), defaults, os.Environ())
		if err != nil {
			return err
		}
		return run(cmd, settings, args)
	}
	return cmd
}

// loadSettings names the faults of the settings and of the options that they become, all at once.
func loadSettings(flags *pflag.FlagSet, defaults config.Settings, environ []string) (config.Settings, error) {
	settings, err := config.Load(flags, defaults, environ)
	return settings, errors.Join(err, optionsOf(settings).Validate())
}

// withPipeline loads the models for the duration of use.
func withPipeline(s config.Settings, use func(*pipeline.Pipeline) error) error {
	return withObservedPipeline(s, pipeline.Unobserved{}, use)
}

func withObservedPipeline(s config.Settings, observer pipeline.Observer, use func(*pipeline.Pipeline) error) error {
	options, err := optionsWithRegistry(s)
	if err != nil {
		return err
	}
	return withOptions(options, observer, use)
}

func withOptions(options pipeline.Options, observer pipeline.Observer, use func(*pipeline.Pipeline) error) error {
	options.Observer = warningObserver{observer, newLogger(os.Stderr, zap.InfoLevel)}
	p, err := pipeline.Open(options)
	if err != nil {
		return err
	}
	return errors.Join(use(p), p.Close())
}

// warningObserver also logs what an operator must hear of without metrics.
type warningObserver struct {
	pipeline.Observer
	log *zap.Logger
}

func (w warningObserver) OutOfMemory() {
	w.Observer.OutOfMemory()
	w.log.Warn("a batch did not fit in memory; batches may be smaller until the models are loaded again, so lower batch_tokens")
}

package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/batch"
	"github.com/suasion/suasion/pipeline/extract"
	"github.com/suasion/suasion/pipeline/model"
	"github.com/suasion/suasion/pipeline/model/onnx"
	"github.com/suasion/suasion/pipeline/task"
	"github.com/suasion/suasion/pipeline/text"
)

// withSettings gives a command the flags of some scopes, and runs it with the loaded settings.
func withSettings(cmd *cobra.Command, run func(*cobra.Command, config.Settings, []string) error, scopes ...config.Scope) *cobra.Command {
	return withDefaults(cmd, config.Defaults(), run, scopes...)
}

// withDefaults is withSettings for a command with defaults of its own.
func withDefaults(cmd *cobra.Command, defaults config.Settings, run func(*cobra.Command, config.Settings, []string) error, scopes ...config.Scope) *cobra.Command {
	config.AddFlags(cmd.Flags(), defaults, scopes...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := config.Load(cmd.Flags(), defaults, os.Environ())
		if err != nil {
			return err
		}
		if err := settings.Locate(); err != nil {
			return err
		}
		return run(cmd, settings, args)
	}
	return cmd
}

// withPipeline loads the models for the duration of use.
func withPipeline(s config.Settings, use func(*pipeline.Pipeline) error) error {
	return withObservedPipeline(s, nil, use)
}

func withObservedPipeline(s config.Settings, observer pipeline.Observer, use func(*pipeline.Pipeline) error) error {
	if err := onnx.Load(s.ONNXRuntime); err != nil {
		return err
	}
	p, err := pipeline.Open(pipeline.Options{
		Models:   s.Models,
		Tasks:    s.Tasks,
		Device:   model.Device(s.Device),
		Workers:  s.Workers,
		Batch:    batch.Policy{Tokens: s.BatchTokens, MaxWait: s.BatchWait},
		Extract:  extractOptions(s),
		Observer: observer,
		Task:     task.Options{OffsetUnit: text.Unit(s.OffsetUnit), DiscourseMinWords: s.DiscourseMinWords},
	})
	if err != nil {
		return err
	}
	return errors.Join(use(p), p.Close())
}

func extractOptions(s config.Settings) extract.Options {
	return extract.Options{IDFromKey: s.IDFromKey, MaxRecordBytes: s.MaxRecordBytes, MaxTextBytes: s.MaxTextBytes, CopyFields: s.CopyFields}
}

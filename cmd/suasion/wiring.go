package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/extract"
	"github.com/suasion/suasion/internal/model/onnx"
	"github.com/suasion/suasion/internal/registry"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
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
	return withObservedPipeline(s, pipeline.Unobserved{}, use)
}

func withObservedPipeline(s config.Settings, observer pipeline.Observer, use func(*pipeline.Pipeline) error) error {
	if err := onnx.Load(s.ONNXRuntime); err != nil {
		return err
	}
	options, err := pipelineOptions(s)
	if err != nil {
		return err
	}
	options.Observer = warningObserver{observer, newLogger(os.Stderr, zap.InfoLevel)}
	p, err := pipeline.Open(options)
	if err != nil {
		return err
	}
	return errors.Join(use(p), p.Close())
}

func pipelineOptions(s config.Settings) (pipeline.Options, error) {
	extractor, err := newExtractor(s)
	return pipeline.Options{
		Models:      s.Models,
		Tasks:       s.Tasks,
		Devices:     s.Devices(),
		Workers:     s.WorkersPerDevice(),
		Batch:       s.Batching(),
		CachePosts:  s.CachePosts,
		Extractor:   extractor,
		AnyLanguage: s.Languages == "any",
		Task:        task.Options{OffsetUnit: text.Unit(s.OffsetUnit), DiscourseMinWords: s.DiscourseMinWords},
	}, err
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

func newExtractor(s config.Settings) (*extract.Extractor, error) {
	options := extract.Options{
		Shape: s.Shape(), IDFromKey: s.IDFromKey, MaxRecordBytes: s.MaxRecordBytes, MaxTextBytes: s.MaxTextBytes, CopyFields: s.CopyFields,
	}
	if s.SchemaRegistry != "" {
		password, err := config.Secret(s.SchemaRegistryPassword, s.SchemaRegistryPasswordFile)
		if err != nil {
			return nil, fmt.Errorf("schema_registry_password_file: %w", err)
		}
		access := registry.Options{URL: s.SchemaRegistry, Username: s.SchemaRegistryUsername, Password: password, CAFile: s.SchemaRegistryCAFile}
		if options.Schemas, err = registry.New(access, newLogger(os.Stderr, zap.InfoLevel)); err != nil {
			return nil, err
		}
	}
	return extract.NewExtractor(options)
}

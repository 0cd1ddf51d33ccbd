package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/registry"
	"github.com/suasion/suasion/pipeline"
)

// optionsOf is the one place where settings become the pipeline's options. It opens no file or connection.
func optionsOf(s config.Settings) pipeline.Options {
	options := pipeline.Options{
		Models:  modelPaths(s.Models),
		Tasks:   s.Tasks,
		Runtime: pipeline.Runtime{Library: s.ONNXRuntime, Workers: s.Workers, BatchTokens: s.BatchTokens, BatchWait: s.BatchWait},
		Input: pipeline.Input{
			Preset: s.Preset, Text: s.InputText, ID: s.InputID, KeyID: s.InputKeyID, Language: s.InputLanguage, PreviousText: s.InputPreviousText,
			SkipWhen: s.InputSkipWhen, DeletedWhen: s.InputDeletedWhen, EditedWhen: s.InputEditedWhen, Author: s.InputAuthor, EditHistory: s.InputEditHistory,
			AccountRemovedWhen: s.InputAccountRemovedWhen, AccountHiddenWhen: s.InputAccountHiddenWhen, AccountRestoredWhen: s.InputAccountRestoredWhen,
			IDFromKey: s.IDFromKey, CopyFields: s.CopyFields, MaxRecordBytes: s.MaxRecordBytes, MaxTextBytes: s.MaxTextBytes,
		},
		AnyLanguage:   s.Languages == "any",
		OffsetUnit:    s.OffsetUnit,
		LongTextWords: cmp.Or(s.DiscourseMinWords, 1), // as an option, 0 would mean the default
		Weights:       s.Weights,
		Thresholds:    s.Thresholds,
		NoScreen:      !s.Screen,
		FlagAbove:     s.LeastFlagged(),
		CachePosts:    s.CachePosts,
	}
	if s.Device == config.CUDA {
		for _, gpu := range s.GPUs {
			number, _ := strconv.Atoi(gpu) // config.Load has checked it
			options.Runtime.GPUs = append(options.Runtime.GPUs, number)
		}
	}
	return options
}

// modelPaths puts together again one folder whose name has a comma, which was read as a list.
func modelPaths(listed []string) []string {
	for _, comma := range []string{",", ", "} { // a list's items lose the spaces around them
		whole := strings.Join(listed, comma)
		if _, err := os.Stat(whole); err == nil {
			return []string{whole}
		}
	}
	return listed
}

// optionsWithRegistry adds the Schema Registry, if the settings name one.
func optionsWithRegistry(s config.Settings) (pipeline.Options, error) {
	options := optionsOf(s)
	if s.SchemaRegistry == "" {
		return options, nil
	}
	password, err := config.Secret(s.SchemaRegistryPassword, s.SchemaRegistryPasswordFile)
	if err != nil {
		return options, fmt.Errorf("schema_registry_password_file: %w", err)
	}
	access := registry.Options{URL: s.SchemaRegistry, Username: s.SchemaRegistryUsername, Password: password, CAFile: s.SchemaRegistryCAFile}
	options.Input.Schemas, err = registry.New(access, newLogger(os.Stderr, zap.InfoLevel))
	return options, err
}

// engineConfig is for the commands that work on the models without the pipeline.
func engineConfig(s config.Settings) (inference.Config, error) {
	options := optionsOf(s)
	found, err := inference.Runtime(options.Runtime).Config(options.Models, options.Tasks)
	found.Overrides, found.NoScreen = bundle.Overrides{Weights: options.Weights, Thresholds: options.Thresholds}, options.NoScreen
	return found, err
}

package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/eval"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/model/bundle"
	"github.com/suasion/suasion/pipeline/task"
)

func evalCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "eval EXAMPLES",
		Short: "Measure the models on labelled examples, through the serving code",
		Args:  cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, settings config.Settings, args []string) error {
		return printTrial(cmd, settings, args[0], func(trial *eval.Trial) ([]eval.Report, error) { return trial.Reports(), nil })
	}, config.Models)
}

// printTrial runs the examples through the models that they are labelled for,
// and prints what conclude makes of that, one task a line.
func printTrial(cmd *cobra.Command, settings config.Settings, path string, conclude func(*eval.Trial) ([]eval.Report, error)) error {
	set, err := bundle.OpenSet(settings.Models)
	if err != nil {
		return err
	}
	asked := settings.Tasks
	maps.DeleteFunc(set, func(name string, _ *bundle.Bundle) bool { return len(asked) > 0 && !slices.Contains(asked, name) })
	if len(set) == 0 {
		return fmt.Errorf("no bundle in %s serves any of %v", settings.Models, asked)
	}
	examples, tasks, err := eval.ReadExamples(path, set)
	if err != nil {
		return err
	}
	settings.Tasks = task.Names(tasks)
	return withPipeline(settings, func(p *pipeline.Pipeline) error {
		trial, err := eval.NewTrial(cmd.Context(), p, examples)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		reports, err := conclude(trial)
		for _, report := range reports {
			err = errors.Join(err, printJSON(cmd.OutOrStdout(), report))
		}
		return err
	})
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/eval"
	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/eval/report"
	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/task"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval EXAMPLES",
		Short: "Measure the models on labelled examples, through the serving code",
		Args:  cobra.ExactArgs(1),
	}
	page := cmd.Flags().String("report", "", "also write a page of per-label figures, curves and the worst errors to this .html file")
	return withSettings(cmd, func(cmd *cobra.Command, settings config.Settings, args []string) error {
		if err := checkPagePath(*page); err != nil {
			return err
		}
		return printTrial(cmd, settings, labelledTrial, args[0], func(trial *eval.Trial) ([]eval.Report, error) {
			if *page == "" {
				return trial.Reports(), nil
			}
			content, err := report.Render(filepath.Base(args[0]), trial.Analyse())
			if err == nil {
				err = os.WriteFile(*page, content, 0o644)
			}
			return trial.Reports(), err
		})
	}, config.Models)
}

// checkPagePath checks a --report, if one was given, before the work that a bad path would waste.
func checkPagePath(path string) error {
	if path == "" {
		return nil
	}
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".html" && extension != ".htm" {
		return fmt.Errorf("--report would overwrite %s: name an .html file", path)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("--report needs a folder that exists: %w", err)
	}
	return nil
}

// trialKind says how a file's examples are read, and which models they go through.
type trialKind struct {
	read func(path string, served task.Set) ([]*example.Example, task.Set, error)
	run  func(context.Context, *inference.Engine, []*example.Example) (*eval.Trial, error)
}

var (
	labelledTrial = trialKind{eval.ReadExamples, eval.NewTrial}
	screenTrial   = trialKind{eval.ReadScreenExamples, eval.NewScreenTrial}
)

// printTrial runs the examples through the models, and prints what conclude makes of that, one task a line.
func printTrial(cmd *cobra.Command, settings config.Settings, kind trialKind, path string, conclude func(*eval.Trial) ([]eval.Report, error)) (err error) {
	wanted, err := engineConfig(settings)
	if err != nil {
		return err
	}
	served, err := task.OpenSet(wanted.Models...)
	if err != nil {
		return err
	}
	served = served.Where(func(t *task.Task) bool { return len(wanted.Tasks) == 0 || slices.Contains(wanted.Tasks, t.Name) })
	if len(served) == 0 {
		return fmt.Errorf("no bundle in %s serves any of %v", strings.Join(wanted.Models, ", "), wanted.Tasks)
	}
	examples, tasks, err := kind.read(path, served)
	if err != nil {
		return err
	}
	wanted.Tasks = tasks.Names()
	engine, err := inference.Open(wanted, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()

	trial, err := kind.run(cmd.Context(), engine, examples)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	reports, err := conclude(trial)
	for _, figures := range reports {
		err = errors.Join(err, printJSON(cmd.OutOrStdout(), figures))
	}
	return err
}

package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cli/rates"
	"github.com/suasion/suasion/internal/eval"
	"github.com/suasion/suasion/internal/model/bundle"
)

func calibrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "calibrate --models DIR EXAMPLES",
		Short: "Fit scores and thresholds to labelled examples and save them in the bundles",
		Args:  cobra.ExactArgs(1),
	}
	var precision, falseAlarms rates.Share
	cmd.Flags().Var(&precision, "precision", "fit each label's threshold for this precision, such as 0.9 (default: for the best F1)")
	cmd.Flags().Var(&falseAlarms, "false-alarms", "fit the thresholds so that at most this share of harmless texts gets a label, such as 1%")
	return withSettings(cmd, func(cmd *cobra.Command, settings config.Settings, args []string) error {
		if !cmd.Flags().Changed("models") {
			return errors.New("calibrate rewrites bundles, so name them with --models")
		}
		if cmd.Flags().Changed("threshold") || cmd.Flags().Changed("weight") {
			return errors.New("calibrate fits the bundles' own thresholds: give --threshold and --weight to the commands that use them")
		}
		settings.Thresholds, settings.Weights = nil, nil // a file shared with the service may set them
		return printTrial(cmd, settings, args[0], func(trial *eval.Trial) ([]eval.Report, error) {
			if err := trial.Aim(bundle.Target{Precision: float64(precision), FalseAlarms: float64(falseAlarms)}); err != nil {
				return nil, err
			}
			reports, err := trial.Calibrate(filepath.Base(args[0]))
			if err != nil {
				return nil, err
			}
			for _, line := range trial.Shortfalls() {
				cmd.PrintErrln("suasion:", line)
			}
			return reports, nil
		})
	}, config.Models)
}

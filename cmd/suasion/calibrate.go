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
	var precision, falseAlarms, screenRecall rates.Share
	cmd.Flags().Var(&precision, "precision", "fit each label's threshold for this precision, such as 0.9 (default: for the best F1)")
	cmd.Flags().Var(&falseAlarms, "false-alarms", "fit the thresholds so that at most this share of harmless texts gets a label, such as 1%")
	cmd.Flags().Var(&screenRecall, "screen-recall", "fit the screens to pass on this share of the texts that the ensemble flags (default: the bundle's, or 98.5%)")
	screenOnly := cmd.Flags().Bool("screen-only", false, "fit only the screens' cuts, and keep the scores and thresholds; the examples need no labels")
	cmd.MarkFlagsMutuallyExclusive("screen-only", "precision")
	cmd.MarkFlagsMutuallyExclusive("screen-only", "false-alarms")
	return withSettings(cmd, func(cmd *cobra.Command, settings config.Settings, args []string) error {
		if !cmd.Flags().Changed("models") {
			return errors.New("calibrate rewrites bundles, so name them with --models")
		}
		if cmd.Flags().Changed("threshold") || cmd.Flags().Changed("weight") || cmd.Flags().Changed("screen") {
			return errors.New("calibrate fits the bundles' own thresholds and cuts: give --threshold, --weight and --screen to the commands that use them")
		}
		settings.Thresholds, settings.Weights, settings.Screen = nil, nil, true // a file shared with the service may set them
		kind := labelledTrial
		if *screenOnly {
			kind = screenTrial
		}
		return printTrial(cmd, settings, kind, args[0], func(trial *eval.Trial) (reports []eval.Report, err error) {
			if err = trial.AimScreens(float64(screenRecall)); err != nil {
				return nil, err
			}
			var warnings []string
			if *screenOnly {
				reports, err = trial.CalibrateScreens()
			} else {
				target := bundle.Target{Precision: float64(precision), FalseAlarms: float64(falseAlarms)}
				warnings = trial.DroppedTargets(target)
				if err = trial.Aim(target); err != nil {
					return nil, err
				}
				reports, err = trial.Calibrate(filepath.Base(args[0]))
				warnings = append(warnings, trial.Shortfalls()...)
			}
			if err != nil {
				return nil, err
			}
			for _, line := range append(warnings, trial.IdleScreens()...) {
				cmd.PrintErrln("suasion:", line)
			}
			return reports, nil
		})
	}, config.Models)
}

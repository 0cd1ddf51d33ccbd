package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/eval"
)

func calibrateCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "calibrate --models DIR EXAMPLES",
		Short: "Fit scores and thresholds to labelled examples and save them in the bundles",
		Args:  cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, settings config.Settings, args []string) error {
		if !cmd.Flags().Changed("models") {
			return errors.New("calibrate rewrites bundles, so name them with --models")
		}
		if cmd.Flags().Changed("threshold") || cmd.Flags().Changed("weight") {
			return errors.New("calibrate fits the bundles' own thresholds: give --threshold and --weight to the commands that use them")
		}
		settings.Thresholds, settings.Weights = nil, nil // a file shared with the service may set them
		return printTrial(cmd, settings, args[0], func(trial *eval.Trial) ([]eval.Report, error) {
			return trial.Calibrate(filepath.Base(args[0]))
		})
	}, config.Models)
}

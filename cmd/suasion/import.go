package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/internal/eval/dataset"
	"github.com/suasion/suasion/internal/eval/example"
)

func importCommand() *cobra.Command {
	names := strings.Join(slices.Sorted(maps.Keys(dataset.Readers)), ", ")
	cmd := &cobra.Command{
		Use:   "import {DATASET DIR | labels FILE}",
		Short: "Convert a published data set (" + names + ") to examples, or your own labels to examples and a recipe",
		Args:  cobra.ExactArgs(2),
	}
	out := cmd.PersistentFlags().String("out", "data", "folder for the example files")
	cmd.AddCommand(importLabelsCommand(out))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		read := dataset.Readers[args[0]]
		if read == nil {
			return fmt.Errorf("unknown data set %q; the data sets are %s, and \"labels\" for your own", args[0], names)
		}
		splits, err := read(os.DirFS(args[1]))
		if err == nil && len(splits) == 0 {
			err = errors.New("its files hold no examples")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", args[1], err)
		}
		return writeSplits(cmd.OutOrStdout(), splits, *out)
	}
	return cmd
}

func writeSplits(log io.Writer, splits dataset.Splits, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(splits)) {
		path := filepath.Join(dir, name+".jsonl")
		if err := example.Write(path, splits[name]); err != nil {
			return err
		}
		if _, err := fmt.Fprintf(log, "%s: %d examples\n", path, len(splits[name])); err != nil {
			return err
		}
	}
	return nil
}

package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/eval/dataset"
	"github.com/suasion/suasion/eval/example"
)

func importCommand() *cobra.Command {
	names := strings.Join(slices.Sorted(maps.Keys(dataset.Readers)), ", ")
	cmd := &cobra.Command{
		Use:   "import DATASET DIR",
		Short: "Convert a published data set (" + names + ") to examples",
		Args:  cobra.ExactArgs(2),
	}
	out := cmd.Flags().String("out", "data", "folder for the example files")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		read := dataset.Readers[args[0]]
		if read == nil {
			return fmt.Errorf("unknown data set %q; the data sets are %s", args[0], names)
		}
		splits, err := read(os.DirFS(args[1]))
		if err != nil {
			return fmt.Errorf("%s: %w", args[1], err)
		}
		if err := os.MkdirAll(*out, 0o755); err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(splits)) {
			path := filepath.Join(*out, name+".jsonl")
			if err := example.Write(path, splits[name]); err != nil {
				return err
			}
			if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%s: %d examples\n", path, len(splits[name])); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

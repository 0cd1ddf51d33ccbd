package main

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/eval"
	"github.com/suasion/suasion/eval/example"
	"github.com/suasion/suasion/pipeline/model"
	"github.com/suasion/suasion/pipeline/model/bundle"
)

func encodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "encode BUNDLE EXAMPLES",
		Short: "Print examples as a bundle's model input, with targets, for the trainer",
		Args:  cobra.ExactArgs(2),
	}
	onlyCheck := cmd.Flags().Bool("check", false, "only name the bad lines; labels may be missing, or of another set")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *onlyCheck {
			_, err := example.Read(args[1], func(*example.Example) error { return nil })
			return err
		}
		return encode(cmd, args)
	}
	return cmd
}

func encode(cmd *cobra.Command, args []string) (err error) {
	b, err := bundle.Open(args[0])
	if err != nil {
		return err
	}
	set := map[string]*bundle.Bundle{}
	for name := range b.Tasks {
		set[name] = b
	}
	examples, tasks, err := eval.ReadExamples(args[1], set)
	if err != nil {
		return err
	}
	m, err := model.OpenTokenizers(b)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()

	out := bufio.NewWriter(cmd.OutOrStdout())
	for _, e := range examples {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		rows, err := eval.Encode(m, tasks, e)
		if err != nil {
			return fmt.Errorf("%s: %w", args[1], err)
		}
		for _, row := range rows {
			if err := printJSON(out, row); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

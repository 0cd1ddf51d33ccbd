package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/eval"
	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// examplesPerChunk are encoded on one core.
const examplesPerChunk = 1024

func encodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "encode BUNDLE EXAMPLES | encode {--check | --plain} EXAMPLES",
		Short: "Print examples as a bundle's model input, with targets, for the trainer",
		Args:  cobra.RangeArgs(1, 2),
	}
	onlyCheck := cmd.Flags().Bool("check", false, "only name the bad lines; it needs no bundle, so labels may be missing, or of any set")
	plain := cmd.Flags().Bool("plain", false, "check the examples in the same way, and print them as plain JSON Lines")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *plain:
			return example.Copy(cmd.OutOrStdout(), args[len(args)-1])
		case *onlyCheck: // scripts written for earlier releases name a bundle first, which is ignored
			return example.Copy(io.Discard, args[len(args)-1])
		case len(args) == 2:
			return encode(cmd, args)
		}
		return errors.New("give a bundle and the examples, or --check and only the examples")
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
	served := task.NewSet(set)
	if err := served.CheckLocated(); err != nil { // now, and not after training
		return err
	}
	examples, tasks, err := eval.ReadExamples(args[1], served)
	if err != nil {
		return err
	}
	m, err := model.OpenTokenizers(b)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()

	chunks := slices.Collect(slices.Chunk(examples, examplesPerChunk))
	encoded := make([]bytes.Buffer, len(chunks))
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, chunk := range chunks {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return printSequences(&encoded[i], m, tasks, chunk)
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("%s: %w", args[1], err)
	}
	for i := range encoded {
		if _, err := encoded[i].WriteTo(cmd.OutOrStdout()); err != nil {
			return err
		}
	}
	return nil
}

func printSequences(out io.Writer, m *model.Model, tasks task.Set, examples []*example.Example) error {
	for _, e := range examples {
		sequences, err := eval.Encode(m, tasks, e)
		if err != nil {
			return err
		}
		for _, sequence := range sequences {
			if err := printJSON(out, sequence); err != nil {
				return err
			}
		}
	}
	return nil
}

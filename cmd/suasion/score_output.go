package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cli/display"
	"github.com/suasion/suasion/internal/cli/rates"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// scoreView holds the flags that choose what score prints.
type scoreView struct {
	pretty bool
	share  rates.Share
}

// scoreOutput shows each result, and may have something to add at the end.
type scoreOutput struct {
	show   func(record.Result) error
	finish func() error
}

func (v scoreView) output(cmd *cobra.Command, settings config.Settings, p *pipeline.Pipeline) (scoreOutput, error) {
	out, log := cmd.OutOrStdout(), cmd.ErrOrStderr()
	if v.share > 0 {
		sample, err := rates.NewSample(p.Tasks())
		return scoreOutput{namingFailures(log, sample.Add), func() error {
			_, err := fmt.Fprintln(out, strings.Join(sample.Report(v.share), "\n"))
			return err
		}}, err
	}

	show := func(result record.Result) error { return printResult(out, result) }
	if v.pretty {
		style := display.Style{Tasks: p.Tasks(), Colour: wantsColour(out)}
		show = func(result record.Result) error { return printPretty(out, result, style) }
	}
	if settings.LeastFlagged() == nil {
		return scoreOutput{show, func() error { return nil }}, nil
	}

	scored, flagged := 0, 0
	showFlagged := func(result record.Result) (err error) {
		if result.Outcome == record.Scored {
			scored++
		}
		if result.Flag() == nil {
			return nil
		}
		if flagged++; v.pretty {
			return show(result)
		}
		_, err = fmt.Fprintf(out, "%s\n", result.Flag())
		return err
	}
	return scoreOutput{namingFailures(log, showFlagged), func() error {
		_, err := fmt.Fprintf(log, "suasion: flagged %d of %d scored posts\n", flagged, scored)
		return err
	}}, nil
}

// namingFailures is for an output that has no line for each record.
func namingFailures(log io.Writer, show func(record.Result) error) func(record.Result) error {
	return func(result record.Result) error {
		if result.Outcome == record.Failed {
			return printResult(log, result)
		}
		return show(result)
	}
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cli/display"
	"github.com/suasion/suasion/internal/eval/comparison"
	"github.com/suasion/suasion/internal/eval/report"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/pipeline"
)

const flagAboveB, screenB = "flag-above-b", "screen-b"

// compareFlags are those beyond the settings.
type compareFlags struct {
	format, page string
	request      replay.Request
	// These apply to B alone, over the settings.
	weights, thresholds config.ByLabel
	flagAbove           float64
	screen              bool
}

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare A B [FILE | --from START [--to END]]",
		Short: "Show what changes from models A to models B, on a file or a Kafka range, writing nothing to Kafka",
		Example: "  suasion compare starter models/full posts.jsonl --report changes.html\n" +
			"  suasion compare starter models/mine --config live.yaml --from 1h",
		Args: cobra.RangeArgs(2, 3),
	}
	var own compareFlags
	flags, now := cmd.Flags(), time.Now()
	flags.StringVar(&own.format, "format", "", formatHelp)
	flags.StringVar(&own.page, "report", "", "also write a page with the most changed posts and their spans to this .html file")
	flags.Var(boundFlag{&own.request.From, now}, "from", "read the input topics from here, written as for replay: earliest, a date, a time, an age such as 1h, or offsets")
	flags.Var(boundFlag{&own.request.To, now}, "to", "end of the range, which is left out; written like --from (default: latest)")
	flags.Var(&own.weights, "weight-b", "--weight for B alone")
	flags.Var(&own.thresholds, "threshold-b", "--threshold for B alone")
	flags.BoolVar(&own.screen, screenB, true, "--screen for B alone")
	flags.Float64Var(&own.flagAbove, flagAboveB, 0, "--flag-above for B alone")

	withSettings(cmd, func(cmd *cobra.Command, settings config.Settings, args []string) (err error) {
		if flags.Changed("models") {
			return errors.New("compare takes no --models: A and B name them, with commas between several")
		}
		if err := checkPagePath(own.page); err != nil {
			return err
		}
		input, err := own.input(cmd, &settings, args[2:])
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, input.Close()) }()
		sides, err := own.sides(settings, args[:2], flags.Changed)
		if err != nil {
			return err
		}
		c, err := comparison.Open(sides)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, c.Close()) }()
		return compare(cmd, c, input, own.page)
	}, config.Kafka, config.Posts, config.Models)

	flags.Lookup("flag-above").Usage = "count the posts of at least this priority, and those that enter and leave (default: off)"
	for _, unused := range []string{
		"models", "group", "group-instance-id", prefixFlag, "create-topics", "copy-headers", "copy-fields",
		"compression", "max-request-bytes", "drain-timeout", "offset-unit",
	} {
		flags.Lookup(unused).Hidden = true
	}
	return cmd
}

func (f *compareFlags) input(cmd *cobra.Command, settings *config.Settings, file []string) (compareInput, error) {
	switch namesKafka := slices.ContainsFunc([]string{"from", "to", "topic", "brokers"}, cmd.Flags().Changed); {
	case namesKafka && len(file) > 0:
		return nil, errors.New("give either a file, or a Kafka range with --from, and not both")
	case namesKafka:
		return openRangeInput(cmd, *settings, f.request)
	}
	opened, err := openRecordFile(cmd, settings, f.format, file)
	return &fileInput{recordFile: opened, log: cmd.ErrOrStderr()}, err
}

func (f *compareFlags) sides(settings config.Settings, names []string, given func(flag string) bool) (sides [2]comparison.Side, err error) {
	options, err := optionsWithRegistry(settings)
	if err != nil {
		return sides, err
	}
	options.Observer = warningObserver{pipeline.Unobserved{}, newLogger(os.Stderr, zap.InfoLevel)}
	for i, name := range names {
		if name == "" {
			return sides, errors.New("each of A and B names a bundle, a folder of bundles, or starter, and one is empty")
		}
		options.Models = modelPaths(strings.Split(name, ","))
		sides[i] = comparison.Side{Name: name, Options: options}
	}
	b := &sides[comparison.B].Options
	b.Weights, b.Thresholds = overlaid(b.Weights, f.weights), overlaid(b.Thresholds, f.thresholds)
	if given(screenB) {
		b.NoScreen = !f.screen
	}
	if given(flagAboveB) {
		b.FlagAbove = &f.flagAbove
	}
	return sides, b.Validate()
}

func overlaid(under, over map[string]float64) map[string]float64 {
	both := map[string]float64{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}

// compare gives the figures so far however the reading ends. It quotes posts
// only when it has read the whole input, since any record may delete one.
func compare(cmd *cobra.Command, c *comparison.Comparison, input compareInput, page string) error {
	ctx := cmd.Context()
	readErr := input.read(ctx, c.Stream)
	stopped := ctx.Err() != nil && errors.Is(readErr, context.Canceled)
	if stopped {
		readErr = errors.New("stopped before the end of the input")
	}
	figures := c.Figures()
	facts := slices.Insert(figures.Facts(), len(figures.Names), comparison.Fact{Name: "input", Text: input.String()})
	if figures.Posts == 0 {
		if readErr != nil {
			return readErr
		}
		_, err := io.WriteString(cmd.OutOrStdout(), display.Figures(facts, nil))
		return cmp.Or(err, errors.New("no post was scored by both; if the input has posts, see --preset and --format"))
	}
	if readErr != nil {
		facts = append(facts, comparison.Fact{Name: "partial", Text: "these figures cover only the records before the stop"})
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), display.Figures(facts, figures.Tasks)); err != nil {
		return err
	}

	unread := readErr
	if stopped && page != "" && input.canResume() && len(c.Lists()) > 0 {
		_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "suasion: reading the rest for deletions, with no model, before the report quotes any post; Ctrl-C again gives up the report")
		unread = input.read(context.WithoutCancel(ctx), c.Sweep)
		readErr = errors.Join(readErr, unread)
	}
	var lists []comparison.List
	if unread == nil {
		lists = c.Lists()
	} else if len(c.Lists()) > 0 {
		facts = append(facts, comparison.Fact{Name: "quotes", Text: "no post is quoted, since the rest of the input may delete it"})
	}
	_, err := io.WriteString(cmd.OutOrStdout(), display.Changes(lists))
	if page == "" {
		return errors.Join(readErr, err)
	}
	content, pageErr := report.RenderComparison(facts, figures.Tasks, lists)
	if pageErr == nil {
		pageErr = os.WriteFile(page, content, 0o644)
	}
	return errors.Join(readErr, err, pageErr)
}

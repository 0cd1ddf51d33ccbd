package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/service"
	"github.com/suasion/suasion/pipeline"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Try the settings, models, connection, topics and a few records; writes and commits nothing",
		Args:  cobra.NoArgs,
	}
	var sample sampling
	cmd.Flags().Var(&sample.share, "flag-share", "also score the latest records, and "+flagShareHelp)
	cmd.Flags().IntVar(&sample.records, "sample", 10_000, "records of each topic that --flag-share scores, up to 16 MiB")
	return withSettings(cmd, func(cmd *cobra.Command, settings config.Settings, _ []string) error {
		if sample.records < 1 || cmd.Flags().Changed("sample") && sample.share == 0 {
			return errors.New("--sample must be at least 1, and goes with --flag-share")
		}
		return check(cmd, settings, sample)
	}, config.Kafka, config.Posts, config.Models, config.Monitoring)
}

// checklist prints each finding, and goes on after a failure where it can.
type checklist struct {
	out      io.Writer
	failures int
}

func (c *checklist) note(format string, args ...any) { _, _ = fmt.Fprintf(c.out, format+"\n", args...) }

func (c *checklist) passed(subject, detail string, err error) bool {
	if err != nil {
		c.failures++
		c.note("FAILED  %s: %v", subject, err)
		return false
	}
	c.note("ok      %s: %s", subject, detail)
	return true
}

func check(cmd *cobra.Command, settings config.Settings, sample sampling) error {
	list := &checklist{out: cmd.OutOrStdout()}
	list.passed("settings", "group "+settings.Group+", device "+settings.Device, nil)

	var tasks, models, terms []string
	err := withPipeline(settings, func(p *pipeline.Pipeline) error {
		tasks, terms = p.Outputs(), termsByBundle(p.Tasks())
		for _, t := range p.Tasks() {
			models = append(models, t.Name+" "+t.Model)
		}
		return nil
	})
	list.passed("models", strings.Join(models, ", "), err)
	for _, line := range terms {
		list.note("        %s", line)
	}

	if kafka, err := service.NewCluster(settings); err != nil {
		list.passed("connection", "", err)
	} else {
		defer kafka.Close()
		// Rates need no output topic, so they can be had before any is made.
		if readable := checkKafka(cmd.Context(), list, kafka, settings, tasks); readable && tasks != nil && sample.share > 0 {
			sample.check(cmd.Context(), list, kafka, settings)
		}
	}
	if list.failures > 0 {
		return fmt.Errorf("%d of the checks failed", list.failures)
	}
	return nil
}

// termsByBundle gives a line for each bundle, with the tasks that it serves.
func termsByBundle(tasks []pipeline.Task) (lines []string) {
	for _, t := range tasks {
		var names []string
		for _, other := range tasks {
			if other.Bundle == t.Bundle {
				names = append(names, other.Name)
			}
		}
		if names[0] == t.Name {
			slices.Sort(names)
			lines = append(lines, fmt.Sprintf("terms of %s: %s", strings.Join(names, " and "), orNoTerms(t.Terms)))
		}
	}
	return lines
}

func checkKafka(ctx context.Context, list *checklist, kafka *cluster.Cluster, settings config.Settings, tasks []string) (inputReadable bool) {
	inputErr := kafka.RequireTopics(ctx, settings.Topics...)
	connectionErr := inputErr
	if isMissingTopics(inputErr) {
		connectionErr = nil
	}
	if !list.passed("connection", strings.Join(settings.Brokers, ", "), connectionErr) {
		return false
	}

	outputs := service.OutputTopics(settings.OutputPrefix, tasks)
	detail, err := strings.Join(outputs, ", "), kafka.RequireTopics(ctx, outputs...)
	if settings.CreateTopics && isMissingTopics(err) {
		detail, err = detail+" (the missing ones would be created)", nil
	}
	warnings, unfit := service.InspectOutputs(ctx, kafka, settings, outputs)
	list.passed("output topics", detail, cmp.Or(service.RefuseLoop(settings, tasks), service.HintAtCreating(err, outputs), unfit))
	for _, warning := range warnings {
		list.note("warning %s", warning)
	}

	dryRun, err := newDryRun(settings)
	if err != nil {
		list.passed("input settings", "", err)
	} else if list.passed("input topics", strings.Join(settings.Topics, ", "), inputErr) {
		for _, topic := range settings.Topics {
			records, err := consumer.Peek(ctx, kafka, topic, recordsToTry)
			checkRecords(ctx, list, topic, records, err, dryRun)
		}
	}
	return err == nil && inputErr == nil
}

func isMissingTopics(err error) bool {
	_, missing := errors.AsType[*cluster.MissingTopicsError](err)
	return missing
}

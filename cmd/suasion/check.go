package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/suasion/suasion/cluster"
	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/extract"
	"github.com/suasion/suasion/pipeline/task"
	"github.com/suasion/suasion/record"
	"github.com/suasion/suasion/service"
)

const recordsToShow = 5

func checkCommand() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:   "check",
		Short: "Try the settings, models, connection, topics and a few records; writes and commits nothing",
		Args:  cobra.NoArgs,
	}, check, config.Kafka, config.Posts, config.Models, config.Monitoring)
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

func check(cmd *cobra.Command, settings config.Settings, _ []string) error {
	list := &checklist{out: cmd.OutOrStdout()}
	list.passed("settings", "group "+settings.Group+", device "+settings.Device, nil)

	var tasks []*task.Task
	var models []string
	err := withPipeline(settings, func(p *pipeline.Pipeline) error {
		tasks = p.Tasks()
		for _, t := range tasks {
			models = append(models, t.Name+" "+p.ModelID(t))
		}
		return nil
	})
	list.passed("models", strings.Join(models, ", "), err)

	if kafka, err := service.NewCluster(settings); err != nil {
		list.passed("connection", "", err)
	} else {
		defer kafka.Close()
		checkKafka(cmd.Context(), list, kafka, settings, tasks)
	}
	if list.failures > 0 {
		return fmt.Errorf("%d of the checks failed", list.failures)
	}
	return nil
}

func checkKafka(ctx context.Context, list *checklist, kafka *cluster.Cluster, settings config.Settings, tasks []*task.Task) {
	inputErr := kafka.RequireTopics(ctx, settings.Topics...)
	connectionErr := inputErr
	if isMissingTopics(inputErr) {
		connectionErr = nil
	}
	if !list.passed("connection", strings.Join(settings.Brokers, ", "), connectionErr) {
		return
	}

	outputs := service.OutputTopics(settings.OutputPrefix, tasks)
	detail, err := strings.Join(outputs, ", "), kafka.RequireTopics(ctx, outputs...)
	if settings.CreateTopics && isMissingTopics(err) {
		detail, err = detail+" (the missing ones would be created)", nil
	}
	list.passed("output topics", detail, err)

	if list.passed("input topics", strings.Join(settings.Topics, ", "), inputErr) {
		for _, topic := range settings.Topics {
			records, err := consumer.Peek(ctx, kafka, topic, recordsToShow)
			checkRecords(list, topic, records, err, extractOptions(settings))
		}
	}
}

func isMissingTopics(err error) bool {
	_, missing := errors.AsType[*cluster.MissingTopicsError](err)
	return missing
}

// checkRecords fails only if no record can be read, since any stream has a bad one now and then.
func checkRecords(list *checklist, topic string, records []record.Record, err error, options extract.Options) {
	var findings []string
	readable := 0
	for _, r := range records {
		finding, ok := describeRecord(r, options)
		if ok {
			readable++
		}
		findings = append(findings, fmt.Sprintf("%d/%d: %s", r.Source.Partition, r.Source.Offset, finding))
	}
	if err == nil && readable == 0 && len(records) > 0 {
		err = fmt.Errorf("none of the latest %d can be read", len(records))
	}
	detail := fmt.Sprintf("%d of the latest %d can be read", readable, len(records))
	if len(records) == 0 {
		detail = "there are none yet"
	}
	list.passed("records of "+topic, detail, err)
	for _, finding := range findings {
		list.note("          %s", finding)
	}
}

// describeRecord quotes what came from the record, so that it cannot drive the terminal.
func describeRecord(r record.Record, options extract.Options) (finding string, readable bool) {
	post, err := extract.Extract(r, options)
	if err == nil {
		_, err = task.NewPost(post.Text, post.Clarification)
	}
	switch {
	case err != nil:
		return "would fail: " + err.Error(), false
	case post.Deleted:
		return fmt.Sprintf("deletes id %.60q", post.ID), true
	case post.Text == "" && post.Clarification != nil:
		return fmt.Sprintf("id %.60q, clarification %.60q", post.ID, post.Clarification.Sentence), true
	}
	return fmt.Sprintf("id %.60q, text %.60q", post.ID, post.Text), true
}

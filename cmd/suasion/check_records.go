package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

const (
	// recordsToTry is enough to meet a post in a stream that is mostly likes.
	recordsToTry   = 100
	shownByOutcome = 3
	registryLimit  = 10 * time.Second
)

// checkRecords fails only if the settings cannot be right, since any stream has a bad record now and then.
func checkRecords(ctx context.Context, list *checklist, topic string, records []record.Record, err error, dryRun *pipeline.DryRun) {
	ctx, cancel := context.WithTimeout(ctx, registryLimit)
	defer cancel()
	var findings []string
	counts := map[record.Outcome]int{}
	for _, r := range records {
		outcome, finding := describe(ctx, dryRun, r)
		if counts[outcome]++; counts[outcome] <= shownByOutcome {
			findings = append(findings, fmt.Sprintf("%d/%d: %s", r.Source.Partition, r.Source.Offset, finding))
		}
	}
	detail := fmt.Sprintf("of the latest %d, %d would be scored, %d deleted and %d skipped, and %d would fail",
		len(records), counts[record.Scored], counts[record.Deleted], counts[record.Skipped], counts[record.Failed])
	switch {
	case len(records) == 0:
		detail = "there are none yet"
	case err == nil && counts[record.Scored] == 0 && (counts[record.Failed] > 0 || counts[record.Skipped] == recordsToTry):
		err = errors.New(detail)
	}
	list.passed("records of "+topic, detail, err)
	for _, finding := range findings {
		list.note("          %s", finding)
	}
}

func newDryRun(settings config.Settings) (*pipeline.DryRun, error) {
	options, err := optionsWithRegistry(settings)
	if err != nil {
		return nil, err
	}
	return pipeline.NewDryRun(options)
}

// describe quotes what came from the record, so that it cannot drive the terminal.
func describe(ctx context.Context, dryRun *pipeline.DryRun, r record.Record) (record.Outcome, string) {
	result, err := dryRun.Try(ctx, r)
	if err != nil {
		return record.Failed, "would fail: " + err.Error()
	}
	finding := fmt.Sprintf("id %.80q", result.ID)
	switch {
	case result.Outcome == record.Failed:
		finding = "would fail: " + result.Reason
	case result.Outcome == record.Deleted:
		finding = "deletes " + finding
	case result.Cause == record.NotAPost, result.Cause == record.ControlFrame:
		finding = result.Reason
	case result.Outcome == record.Skipped:
		finding += ": " + result.Reason
	case result.Text == "" && result.Clarification != "":
		finding += fmt.Sprintf(", clarification %.60q", result.Clarification)
	default:
		finding += fmt.Sprintf(", text %.60q", result.Text)
	}
	return result.Outcome, finding
}

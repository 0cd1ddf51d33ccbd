package main

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cli/rates"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

const flagShareHelp = "print each label's rate, and the priority that would flag this share of the posts, such as 1%"

// sampling holds the flags with which check scores the latest records.
type sampling struct {
	share   rates.Share
	records int
}

func (s sampling) check(ctx context.Context, list *checklist, kafka *cluster.Cluster, settings config.Settings) {
	var sample *rates.Sample
	read := 0
	err := withPipeline(settings, func(p *pipeline.Pipeline) (err error) {
		if sample, err = rates.NewSample(p.Tasks()); err != nil {
			return err
		}
		for _, topic := range settings.Topics {
			latest, err := consumer.Peek(ctx, kafka, topic, s.records)
			if err == nil {
				err = addToSample(ctx, sample, p, latest)
			}
			if err != nil {
				return err
			}
			read += len(latest)
		}
		return nil
	})
	if list.passed("rates", fmt.Sprintf("from the latest %d records; --sample sets how many", read), err) {
		for _, line := range sample.Report(s.share) {
			list.note("          %s", line)
		}
	}
}

func addToSample(ctx context.Context, sample *rates.Sample, p *pipeline.Pipeline, latest []record.Record) error {
	records, results := make(chan record.Record, len(latest)), make(chan record.Result)
	for _, r := range latest {
		records <- r
	}
	close(records)
	stages, ctx := errgroup.WithContext(ctx)
	stages.Go(func() error { return p.Stream(ctx, records, results) })
	stages.Go(func() error {
		for result := range results {
			if err := sample.Add(result); err != nil {
				return err
			}
		}
		return nil
	})
	return stages.Wait()
}

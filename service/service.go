// Package service joins the consumer, the pipeline and the producer into the main job.
package service

import (
	"context"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/cluster"
	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/task"
	"github.com/suasion/suasion/producer"
	"github.com/suasion/suasion/record"
)

// OutputTopics lists the topics that running the tasks writes to.
func OutputTopics(prefix string, tasks []*task.Task) []string {
	topics := producer.Topics{Prefix: prefix}
	var names []string
	for _, t := range tasks {
		names = append(names, topics.Task(t.Name))
	}
	return append(names, topics.Dead())
}

// Run scores the input topic until ctx ends, and then drains and returns nil.
// It fails at once if Kafka cannot be reached or a topic is missing.
func Run(ctx context.Context, settings config.Settings, p *pipeline.Pipeline, log *zap.Logger) error {
	kafka := cluster.New(settings.Brokers)
	defer kafka.Close()
	if err := kafka.RequireTopics(ctx, append(OutputTopics(settings.OutputPrefix, p.Tasks()), settings.Topic)...); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	for _, t := range p.Tasks() {
		log.Info("serving", zap.String("task", t.Name), zap.String("model", p.ModelID(t)), zap.String("device", settings.Device))
	}

	out := producer.New(kafka, producer.Topics{Prefix: settings.OutputPrefix}, log)
	in := consumer.Config{Topics: []string{settings.Topic}, Group: settings.Group, DrainTimeout: settings.DrainTimeout}
	return consumer.Run(ctx, kafka, in, log, func(ctx context.Context, records <-chan record.Record, ack func(record.Source)) error {
		results := make(chan record.Result)
		stages, ctx := errgroup.WithContext(ctx)
		stages.Go(func() error { return p.Stream(ctx, records, results) })
		stages.Go(func() error { return out.Publish(ctx, results, ack) })
		return stages.Wait()
	})
}

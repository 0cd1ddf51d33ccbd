// Package service joins the consumer, the pipeline and the producer into the main job.
package service

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/service/monitor"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

// Run scores the input topics until ctx ends, and then drains and returns nil.
func Run(ctx context.Context, settings config.Settings, p *pipeline.Pipeline, metrics *monitor.Metrics, log *zap.Logger) error {
	watch, err := NewWatch(ctx, settings, p, metrics, log)
	if err != nil {
		return err
	}
	defer watch.Close()

	kafka, err := Connect(ctx, settings, p.Outputs(), log)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	defer kafka.Close()
	publisher := NewProducer(kafka, settings, log)
	watch.Follow(publisher)
	log.Info("serving", zap.Any("models", ModelIDs(p)), zap.String("device", settings.Device))

	watching, stopWatching := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { logStalls(watching, settings.StallTimeout, watch.state, log) })
	watcher.Go(func() {
		producer.RollSegments(watching, kafka, producer.Topics{Prefix: settings.OutputPrefix}, OutputTopics(settings.OutputPrefix, p.Outputs()), log)
	})
	defer watcher.Wait()
	defer stopWatching()

	in := consumer.Config{Topics: settings.Topics, Group: settings.Group, InstanceID: settings.GroupInstanceID, DrainTimeout: settings.DrainTimeout, Status: &watch.Status}
	in.Rack, in.MaxRecordBytes = settings.Rack, settings.MaxRecordBytes
	return consumer.Run(ctx, kafka, in, log, NewHandler(kafka, settings, p, publisher, log, warnIfAllSkipped(log)))
}

// NewProducer returns the producer that the settings describe.
func NewProducer(c *cluster.Cluster, settings config.Settings, log *zap.Logger) *producer.Producer {
	out := producer.New(c, producer.Topics{Prefix: settings.OutputPrefix}, log)
	out.CopyHeaders, out.Compression, out.MaxRequestBytes = settings.CopyHeaders, settings.Compression, settings.MaxRequestBytes
	return out
}

// NewHandler is Handler with what the settings add: it keeps the flagged topic free of posts that are no longer flagged.
func NewHandler(c *cluster.Cluster, settings config.Settings, p *pipeline.Pipeline, out *producer.Producer, log *zap.Logger, observe ...func(record.Result)) consumer.Handler {
	least := settings.LeastFlagged()
	if least == nil {
		return Handler(p, out, observe...)
	}
	topic := producer.Topics{Prefix: settings.OutputPrefix}.Task(record.Flagged)
	f := newFlags(c, topic, consumer.Config{Rack: settings.Rack, MaxRecordBytes: settings.MaxRecordBytes}, log)
	handle := amending(p, out, f.withdraw, observe)
	if *least == 0 { // every scored post is flagged, so reading the topic would cost much and save little
		return handle
	}
	return f.around(handle)
}

// Handler scores records and publishes the results, and only then acknowledges
// them. Each partition has a stream of its own, so a slow record holds up only its
// partition. Each of observe sees every result before it is published, one at a time.
func Handler(p *pipeline.Pipeline, out *producer.Producer, observe ...func(record.Result)) consumer.Handler {
	return amending(p, out, func(*record.Result) {}, observe)
}

func amending(p *pipeline.Pipeline, out *producer.Producer, amend func(*record.Result), observe []func(record.Result)) consumer.Handler {
	return func(ctx context.Context, partitions []<-chan record.Record) error {
		results := make(chan record.Result)
		stages, ctx := errgroup.WithContext(ctx)
		var turn sync.Mutex
		// The lock covers the send, so that results are published in the order in which they were amended.
		pass := func(result *record.Result) {
			turn.Lock()
			defer turn.Unlock()
			amend(result)
			for _, see := range observe {
				see(*result)
			}
			select {
			case results <- *result:
			case <-ctx.Done():
			}
		}
		var streams sync.WaitGroup
		for _, records := range partitions {
			inOrder := make(chan record.Result)
			stages.Go(func() error { return p.Stream(ctx, records, inOrder) })
			streams.Go(func() {
				for result := range inOrder {
					if pass(&result); ctx.Err() != nil {
						return
					}
				}
			})
		}
		stages.Go(func() error {
			streams.Wait()
			close(results)
			return ctx.Err()
		})
		stages.Go(func() error { return out.Publish(ctx, results) })
		return stages.Wait()
	}
}

// ModelIDs returns the model of each of the pipeline's tasks.
func ModelIDs(p *pipeline.Pipeline) map[string]string {
	ids := map[string]string{}
	for _, t := range p.Tasks() {
		ids[t.Name] = t.Model
	}
	return ids
}

// logStalls reports a stuck pipeline even where nobody calls the health check.
func logStalls(ctx context.Context, timeout time.Duration, state func() monitor.State, log *zap.Logger) {
	for ticks := time.Tick(max(timeout/4, time.Second)); ; {
		select {
		case <-ticks:
			if err := state().Live(); err != nil {
				log.Error("the service needs a restart", zap.Error(err))
			}
		case <-ctx.Done():
			return
		}
	}
}

package service

import (
	"context"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/service/monitor"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/producer"
)

// Watch gathers the state of a consumer, a pipeline and a producer, for health checks and metrics.
type Watch struct {
	// Status is for the consumer's Config.
	Status consumer.Status

	state   func() monitor.State
	metrics *monitor.Metrics
	server  *monitor.Server
	// out is nil while health checks are answered but Kafka is not yet.
	out atomic.Pointer[producer.Producer]
}

// NewWatch listens if the settings say so. The end of ctx means that the process is stopping. The caller must call Close.
func NewWatch(ctx context.Context, settings config.Settings, p *pipeline.Pipeline, metrics *monitor.Metrics, log *zap.Logger) (_ *Watch, err error) {
	w := &Watch{metrics: metrics}
	w.state = func() monitor.State {
		s := monitor.State{
			Joined: w.Status.Joined(), Stopping: ctx.Err() != nil, Partitions: w.Status.Partitions(), LostOffsets: w.Status.LostOffsets(),
			Models: ModelIDs(p), Stalled: p.Stalled(), StallTimeout: settings.StallTimeout,
		}
		if out := w.out.Load(); out != nil {
			s.Output = out.Stats()
		}
		return s
	}
	if settings.Listen != "" {
		if w.server, err = monitor.Listen(settings.ListenAddress(), metrics, w.state); err != nil {
			return nil, err
		}
		log.Info("listening", zap.String("address", w.server.Addr))
	}
	return w, nil
}

// Follow adds the producer. Call it before Publish.
func (w *Watch) Follow(out *producer.Producer) {
	out.OnAck = w.metrics.Acknowledged
	w.out.Store(out)
}

// Close stops listening.
func (w *Watch) Close() {
	if w.server != nil {
		w.server.Close()
	}
}

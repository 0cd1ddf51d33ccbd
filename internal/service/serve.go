package service

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/service/httpapi"
	"github.com/suasion/suasion/internal/service/monitor"
	"github.com/suasion/suasion/pipeline"
)

const transferTimeout = 10 * time.Second

// Serve scores what callers send over HTTP until ctx ends, and then drains and returns nil.
// If token is empty, callers need none.
func Serve(ctx context.Context, settings config.Settings, token string, p *pipeline.Pipeline, metrics *monitor.Metrics, log *zap.Logger) error {
	listener, err := net.Listen("tcp", settings.ListenAddress())
	if err != nil {
		return fmt.Errorf("cannot take requests (--listen): %w", err)
	}
	log.Info("listening", zap.Stringer("address", listener.Addr()), zap.Bool("needs_token", token != ""))
	if token == "" && !httpapi.IsLoopback(listener.Addr()) {
		log.Warn("anyone who can reach this address can score posts; to require a token, set bearer_token_file")
	}
	log.Info("serving", zap.Any("models", ModelIDs(p)), zap.String("device", settings.Device))

	state := func() monitor.State {
		return monitor.State{NoKafka: true, Stopping: ctx.Err() != nil, Models: ModelIDs(p), Stalled: p.Stalled(), StallTimeout: settings.StallTimeout}
	}
	watching, stopWatching := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { logStalls(watching, settings.StallTimeout, state, log) })
	defer watcher.Wait()
	defer stopWatching()

	host, _, _ := net.SplitHostPort(settings.ListenAddress())
	server := httpapi.Server{
		Stream: p.Stream, Plain: settings.Preset == pipeline.Plain, Token: token, Host: host,
		MaxBodyBytes: settings.MaxBodyBytes, MaxArrayLength: settings.MaxArrayLength, MaxRequests: settings.MaxRequests,
		TransferTimeout: transferTimeout, DrainTimeout: settings.DrainTimeout, Requests: metrics.ForRequests(), Log: log,
	}
	return server.Serve(ctx, listener, monitor.Routes(metrics, state))
}

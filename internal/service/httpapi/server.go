// Package httpapi scores records over HTTP. docs/serve.md and docs/openapi.json describe it.
package httpapi

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"go.uber.org/zap"
	"golang.org/x/net/netutil"

	"github.com/suasion/suasion/internal/service/monitor"
	"github.com/suasion/suasion/pipeline/record"
)

const (
	// spareConnections is how many may be open beyond MaxRequests. Later ones wait in the kernel.
	spareConnections = 4096
	maxHeaderBytes   = 16 << 10
	// idleTimeout is longer than the minute of common load balancers, which must be the ones to close.
	idleTimeout = 2 * time.Minute
	// lastWords is the time that requests get to say 503 when a drain has run out.
	lastWords = time.Second
)

// Server answers POST /v1/score. All its fields must be set, but for Token and Host.
type Server struct {
	// Stream is Pipeline.Stream. Each request has a stream of its own, so requests take turns.
	Stream func(context.Context, <-chan record.Record, chan<- record.Result) error
	// Plain says that a record is bare text.
	Plain bool
	// Token is what callers must send as a bearer token. If it is empty, none is needed.
	Token string
	// Host is the name that the listener was asked for, which callers may use too.
	Host string

	MaxBodyBytes, MaxArrayLength, MaxRequests int
	// TransferTimeout is the time that a caller has to send a request, and again to take its answer.
	TransferTimeout, DrainTimeout time.Duration

	Requests *monitor.Requests
	Log      *zap.Logger
}

// Serve adds its path to routes and serves them until ctx ends, and then drains and returns
// nil. It also stops if the pipeline fails as a whole, and returns that error.
func (s *Server) Serve(ctx context.Context, listener net.Listener, routes *http.ServeMux) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	failure := make(chan error, 1)
	fail := func(err error) {
		select {
		case failure <- err:
		default:
		}
		stop()
	}
	routes.Handle("/v1/score", &handler{s, newAccess(s.Token, s.Host, listener.Addr()), newRoom(s), fail})

	working, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abandon(nil)
	server := &http.Server{
		Handler:     routes,
		BaseContext: func(net.Listener) context.Context { return working },
		ReadTimeout: s.TransferTimeout, WriteTimeout: s.TransferTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: zap.NewStdLog(s.Log),
	}
	go func() {
		if err := server.Serve(netutil.LimitListener(listener, s.MaxRequests+spareConnections)); !errors.Is(err, http.ErrServerClosed) {
			fail(err)
		}
	}()

	<-ctx.Done()
	s.Log.Info("draining")
	if !drained(server, s.DrainTimeout) {
		s.Log.Warn("the drain ran out of time; unfinished requests get 503", zap.Duration("drain_timeout", s.DrainTimeout))
		abandon(errStopping)
		drained(server, lastWords)
	}
	_ = server.Close() // its error is that of the listener, which is closed already
	select {
	case err := <-failure:
		return err
	default:
		return nil
	}
}

func drained(server *http.Server, within time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), within)
	defer cancel()
	return !errors.Is(server.Shutdown(ctx), context.DeadlineExceeded)
}

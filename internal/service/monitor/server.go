package monitor

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Server answers /metrics, /healthz and /readyz.
type Server struct {
	// Addr is the address that it listens on.
	Addr string
	http *http.Server
}

// Listen starts a server. state is called for each request, and must not block.
func Listen(address string, metrics *Metrics, state func() State) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve health checks and metrics (--listen): %w", err)
	}
	server := &http.Server{Handler: Routes(metrics, state), ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = server.Serve(listener) }() // which ends only at Close
	return &Server{listener.Addr().String(), server}, nil
}

// Routes gives the three paths, for a server that may add its own.
func Routes(metrics *Metrics, state func() State) *http.ServeMux {
	current := prometheus.NewRegistry()
	current.MustRegister(stateCollector(state))

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{metrics.registry, current}, promhttp.HandlerOpts{}))
	for path, check := range map[string]func(State) error{"/healthz": State.Live, "/readyz": State.Ready} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			if err := check(state()); err != nil {
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
				return
			}
			_, _ = fmt.Fprintln(w, "ok")
		})
	}
	return mux
}

// Close stops the server at once.
func (s *Server) Close() { _ = s.http.Close() }

package monitor

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Requests counts the requests to score over HTTP.
type Requests struct {
	ended   *prometheus.CounterVec
	seconds prometheus.Histogram
	// InProgress counts those that max_requests bounds.
	InProgress prometheus.Gauge
}

// ForRequests puts the series of requests in place of those that only Kafka feeds. Call it once.
func (m *Metrics) ForRequests() *Requests {
	m.registry.Unregister(m.latency)
	m.registry.Unregister(m.flagged)
	with := promauto.With(m.registry)
	r := &Requests{
		ended: with.NewCounterVec(prometheus.CounterOpts{Name: "suasion_requests_total", Help: "Requests to score, by status."}, []string{"code"}),
		seconds: with.NewHistogram(prometheus.HistogramOpts{
			Name: "suasion_request_seconds", Help: "Time from a request's headers to the end of its answer, where the status is 200.",
			Buckets: prometheus.ExponentialBuckets(0.001, 2, 17),
		}),
		InProgress: with.NewGauge(prometheus.GaugeOpts{Name: "suasion_requests_in_progress", Help: "Requests that wait, or are being scored or answered."}),
	}
	r.ended.WithLabelValues("429") // so that an alert sees the first
	return r
}

// Ended notes a request's status. Refusals are not timed, since they would make an overload look fast.
func (r *Requests) Ended(status int, since time.Time) {
	r.ended.WithLabelValues(strconv.Itoa(status)).Inc()
	if status == 200 {
		r.seconds.Observe(time.Since(since).Seconds())
	}
}

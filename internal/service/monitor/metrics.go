// Package monitor serves the service's Prometheus metrics and health checks.
package monitor

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// Metrics counts events as they happen. It is a pipeline.Observer. No label
// value comes from a record.
type Metrics struct {
	registry *prometheus.Registry

	records, labels, settled, reloads    *prometheus.CounterVec
	tokens, padding, outOfMemory, cached prometheus.Counter
	stages                               map[pipeline.Stage]prometheus.Observer
	flagged                              prometheus.Counter
	batchSize, latency, priority         prometheus.Histogram
}

// New returns metrics with a registry of their own.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &Metrics{
		registry:    registry,
		records:     counter("suasion_records_total", "Records that left the pipeline.", "outcome", "reason"),
		labels:      counter("suasion_labels_total", "Labels predicted for texts, spans and fillers.", "task", "label"),
		settled:     counter("suasion_settled_total", "Texts by the last tier that they needed: the screens count from 1, and the ensemble follows.", "task", "tier"),
		reloads:     counter("suasion_reloads_total", "Attempts to load new models.", "result"),
		tokens:      counter("suasion_computed_tokens_total", "Tokens run through models, padding included.").WithLabelValues(),
		padding:     counter("suasion_padding_tokens_total", "Padding tokens run through models.").WithLabelValues(),
		outOfMemory: counter("suasion_out_of_memory_total", "Batches that did not fit in memory; each halves the later ones.").WithLabelValues(),
		cached:      counter("suasion_cached_posts_total", "Posts answered from the cache of recent texts.").WithLabelValues(),
		flagged:     counter("suasion_flagged_total", "Posts whose priority reached flag_above.").WithLabelValues(),
		priority: with.NewHistogram(prometheus.HistogramOpts{
			Name: "suasion_priority", Help: "Priorities of the scored posts. One with no label has 0.",
			Buckets: []float64{0, 0.2, 0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99},
		}),
		stages: map[pipeline.Stage]prometheus.Observer{},
		batchSize: with.NewHistogram(prometheus.HistogramOpts{
			Name: "suasion_batch_rows", Help: "Sequences in a batch.", Buckets: prometheus.ExponentialBuckets(1, 2, 10),
		}),
		latency: with.NewHistogram(prometheus.HistogramOpts{
			Name: "suasion_latency_seconds", Help: "Time from a record's timestamp to the acknowledgement of its output.",
			Buckets: prometheus.ExponentialBuckets(0.005, 2, 20),
		}),
	}
	stages := with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "suasion_stage_seconds", Help: "Time in each stage.", Buckets: prometheus.ExponentialBuckets(1e-5, 4, 12),
	}, []string{"stage"})
	for _, stage := range pipeline.Stages() {
		m.stages[stage] = stages.WithLabelValues(string(stage))
	}
	// An alert on an increase misses the first event of a series that starts at 1.
	m.reloads.WithLabelValues("failed")
	for _, cause := range []record.Cause{record.Unreadable, record.TooLarge, record.Inference} {
		m.records.WithLabelValues(string(record.Failed), string(cause))
	}
	return m
}

// Spent implements pipeline.Observer.
func (m *Metrics) Spent(stage pipeline.Stage, since time.Time) {
	m.stages[stage].Observe(time.Since(since).Seconds())
}

// Batch implements pipeline.Observer.
func (m *Metrics) Batch(sequences, tokens, computed int) {
	m.batchSize.Observe(float64(sequences))
	m.tokens.Add(float64(computed))
	m.padding.Add(float64(computed - tokens))
}

// OutOfMemory implements pipeline.Observer.
func (m *Metrics) OutOfMemory() { m.outOfMemory.Inc() }

// Settled implements pipeline.Observer.
func (m *Metrics) Settled(task string, tier int) {
	m.settled.WithLabelValues(task, strconv.Itoa(tier)).Inc()
}

// Cached implements pipeline.Observer.
func (m *Metrics) Cached() { m.cached.Inc() }

// Labelled implements pipeline.Observer.
func (m *Metrics) Labelled(task string, labels []string) {
	for _, label := range labels {
		m.labels.WithLabelValues(task, label).Inc()
	}
}

// Ranked implements pipeline.Observer.
func (m *Metrics) Ranked(priority float64, flagged bool) {
	m.priority.Observe(priority)
	if flagged {
		m.flagged.Inc()
	}
}

// Ended implements pipeline.Observer.
func (m *Metrics) Ended(outcome record.Outcome, cause record.Cause) {
	m.records.WithLabelValues(string(outcome), string(cause)).Inc()
}

// Acknowledged notes that all of a record's output is in Kafka.
func (m *Metrics) Acknowledged(source record.Source) {
	// Kafka keeps a week by default. An older timestamp says when the post was written, or is in the wrong unit.
	const longestWait = 7 * 24 * time.Hour
	if time.Since(source.Timestamp) < longestWait {
		m.latency.Observe(secondsSince(source.Timestamp))
	}
}

// Reloaded notes an attempt to load new models.
func (m *Metrics) Reloaded(err error) {
	result := "succeeded"
	if err != nil {
		result = "failed"
	}
	m.reloads.WithLabelValues(result).Inc()
}

// secondsSince is 0 for no time, and for one that another machine's clock put in the future.
func secondsSince(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return max(0, time.Since(t).Seconds())
}

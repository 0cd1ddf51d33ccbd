package monitor

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/producer"
)

// State is what the service's parts say about themselves at one moment.
type State struct {
	// NoKafka says that there is no group to join, and no consumer or producer to report on.
	NoKafka          bool
	Joined, Stopping bool
	Partitions       []consumer.PartitionStatus
	LostOffsets      int64
	Output           producer.Stats
	// Models holds each task's model id.
	Models map[string]string
	// Stalled is how long work has waited with no progress, and StallTimeout how long it may.
	Stalled, StallTimeout time.Duration
}

// Live returns an error only for what a restart could fix, so not for an idle
// topic or a broker outage.
func (s State) Live() error {
	if s.Stalled > s.StallTimeout {
		return fmt.Errorf("stuck: the pipeline has made no progress for %s", s.Stalled.Round(time.Second))
	}
	return nil
}

// Ready returns an error unless the service is in its group and consuming.
func (s State) Ready() error {
	switch {
	case s.Stopping:
		return errors.New("stopping")
	case !s.Joined && !s.NoKafka:
		return errors.New("not in the consumer group")
	}
	return s.Live()
}

// stateCollector reads the state again for each scrape.
type stateCollector func() State

// Describe sends nothing, which tells Prometheus that the series vary.
func (stateCollector) Describe(chan<- *prometheus.Desc) {}

func (read stateCollector) Collect(out chan<- prometheus.Metric) {
	send := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), kind, value)
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	s := read()
	for _, p := range s.Partitions {
		labels := prometheus.Labels{"topic": p.Partition.Topic, "partition": strconv.Itoa(p.Partition.ID)}
		send(gauge, "suasion_lag_records", "Offsets between the first unfinished record and the end of the partition.", float64(p.LagRecords), labels)
		send(gauge, "suasion_lag_seconds", "Age of the oldest unfinished record.", secondsSince(p.Oldest), labels)
		send(gauge, "suasion_input_wait_seconds", "How long fetches have failed, or stopped at an open transaction.", secondsSince(p.WaitingSince), labels)
	}
	for task, model := range s.Models {
		send(gauge, "suasion_model_info", "The model that serves each task.", 1, prometheus.Labels{"task": task, "model": model})
	}
	ready := 0.0
	if s.Ready() == nil {
		ready = 1
	}
	send(gauge, "suasion_ready", "1 when /readyz passes.", ready, nil)
	send(gauge, "suasion_stalled_seconds", "How long work has waited in the pipeline with no progress.", s.Stalled.Seconds(), nil)
	if s.NoKafka {
		return
	}
	send(gauge, "suasion_output_wait_seconds", "Age of the write that Kafka has not yet acknowledged.", secondsSince(s.Output.WritingSince), nil)
	send(counter, "suasion_throttled_seconds_total", "Pauses in writing that the brokers' quotas have asked for.", s.Output.Throttled.Seconds(), nil)
	send(counter, "suasion_lost_offsets_total", "Offsets that Kafka deleted before they were read.", float64(s.LostOffsets), nil)
	send(counter, "suasion_dead_letters_total", "Dead letters written.", float64(s.Output.DeadLetters), nil)
	send(counter, "suasion_refused_results_total", "Results that their topic refused, and that became dead letters.", float64(s.Output.RefusedResults), nil)
}

package monitor_test

import (
	"errors"
	"testing"
	"time"

	"github.com/suasion/suasion/internal/service/monitor"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// hour is in seconds. Ages are whole hours, so that a slow test cannot blur them.
const hour = 3600

func hoursAgo(n time.Duration) time.Time { return time.Now().Add(-n * time.Hour) }

func TestSeriesThatAlertsWatchStartAtZero(t *testing.T) {
	scrape(t, monitor.New(), monitor.State{}).want(t, samples{
		`suasion_reloads_total{result="failed"}`:                      0,
		`suasion_records_total{outcome="failed",reason="unreadable"}`: 0,
		`suasion_records_total{outcome="failed",reason="too large"}`:  0,
		`suasion_records_total{outcome="failed",reason="inference"}`:  0,
		"suasion_out_of_memory_total":                                 0,
		"suasion_dead_letters_total":                                  0,
		"suasion_refused_results_total":                               0,
		"suasion_lost_offsets_total":                                  0,
		"suasion_output_wait_seconds":                                 0,
	})
}

func TestEachEventIsCountedInItsOwnSeries(t *testing.T) {
	m := monitor.New()
	m.Ended(record.Scored, "")
	m.Ended(record.Scored, "")
	m.Ended(record.Skipped, record.NoText)
	m.Labelled("techniques", []string{"Doubt", "Smears"})
	m.Labelled("spans", []string{"Doubt", "Doubt"})
	m.Batch(3, 70, 96)
	m.Batch(1, 10, 10)
	m.Cached()
	m.Cached()
	m.OutOfMemory()
	m.Reloaded(nil)
	m.Reloaded(nil)
	m.Reloaded(errors.New("a bad bundle"))
	m.Spent(pipeline.Infer, hoursAgo(1))

	got := scrape(t, m, monitor.State{})

	got.want(t, samples{
		`suasion_records_total{outcome="scored",reason=""}`:         2,
		`suasion_records_total{outcome="skipped",reason="no text"}`: 1,
		`suasion_labels_total{label="Doubt",task="techniques"}`:     1,
		`suasion_labels_total{label="Smears",task="techniques"}`:    1,
		`suasion_labels_total{label="Doubt",task="spans"}`:          2,
		`suasion_reloads_total{result="succeeded"}`:                 2,
		`suasion_reloads_total{result="failed"}`:                    1,
		`suasion_stage_seconds_count{stage="infer"}`:                1,
		"suasion_batch_rows_count":                                  2,
		"suasion_batch_rows_sum":                                    4,
		"suasion_computed_tokens_total":                             106,
		"suasion_padding_tokens_total":                              26,
		"suasion_cached_posts_total":                                2,
		"suasion_out_of_memory_total":                               1,
	})
	got.wantBetween(t, `suasion_stage_seconds_sum{stage="infer"}`, hour, 1.5*hour)
}

func TestLatencyIgnoresAMissingOrAncientTimestampAndIsNeverNegative(t *testing.T) {
	m := monitor.New()
	for _, timestamp := range []time.Time{hoursAgo(1), {}, time.UnixMilli(0), time.UnixMilli(time.Now().Unix()), hoursAgo(24 * 365), hoursAgo(-5)} {
		m.Acknowledged(record.Source{Timestamp: timestamp})
	}

	got := scrape(t, m, monitor.State{})

	got.want(t, samples{"suasion_latency_seconds_count": 2, `suasion_latency_seconds_bucket{le="0.005"}`: 1})
	got.wantBetween(t, "suasion_latency_seconds_sum", hour, 1.5*hour)
}

package monitor_test

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/service/monitor"
	"github.com/suasion/suasion/producer"
)

func TestAScrapeShowsTheState(t *testing.T) {
	got := scrape(t, monitor.New(), monitor.State{
		Partitions: []consumer.PartitionStatus{
			{Partition: cluster.Partition{Topic: "posts"}},
			{Partition: cluster.Partition{Topic: "posts", ID: 3}, LagRecords: 40, Oldest: hoursAgo(1), WaitingSince: hoursAgo(2)},
		},
		LostOffsets: 7,
		Output:      producer.Stats{DeadLetters: 5, RefusedResults: 2, WritingSince: hoursAgo(3)},
		Models:      map[string]string{"spans": "starter@1"},
		Stalled:     4 * time.Second,
	})

	got.want(t, samples{
		`suasion_lag_records{partition="0",topic="posts"}`:        0,
		`suasion_lag_seconds{partition="0",topic="posts"}`:        0,
		`suasion_input_wait_seconds{partition="0",topic="posts"}`: 0,
		`suasion_lag_records{partition="3",topic="posts"}`:        40,
		`suasion_model_info{model="starter@1",task="spans"}`:      1,
		"suasion_lost_offsets_total":                              7,
		"suasion_dead_letters_total":                              5,
		"suasion_refused_results_total":                           2,
		"suasion_stalled_seconds":                                 4,
	})
	got.wantBetween(t, `suasion_lag_seconds{partition="3",topic="posts"}`, hour, 1.5*hour)
	got.wantBetween(t, `suasion_input_wait_seconds{partition="3",topic="posts"}`, 2*hour, 2.5*hour)
	got.wantBetween(t, "suasion_output_wait_seconds", 3*hour, 3.5*hour)
}

func TestOnlyAStallFailsLivenessAndReadinessAlsoNeedsTheGroup(t *testing.T) {
	const ok, stuck = "200 ok", "503 stuck: the pipeline has made no progress for 1m0s"
	for name, test := range map[string]struct {
		state       monitor.State
		live, ready string
	}{
		"consuming":      {monitor.State{Joined: true}, ok, ok},
		"blocked output": {monitor.State{Joined: true, Output: producer.Stats{WritingSince: hoursAgo(1)}}, ok, ok},
		"slow":           {monitor.State{Joined: true, Stalled: time.Second, StallTimeout: time.Minute}, ok, ok},
		"stuck":          {monitor.State{Joined: true, Stalled: time.Minute, StallTimeout: time.Second}, stuck, stuck},
		"rebalancing":    {monitor.State{}, ok, "503 not in the consumer group"},
		"stopping":       {monitor.State{Joined: true, Stopping: true}, ok, "503 stopping"},
	} {
		t.Run(name, func(t *testing.T) {
			m := monitor.New()
			for path, want := range map[string]string{"/healthz": test.live, "/readyz": test.ready} {
				status, body := get(t, m, test.state, path)
				if got := fmt.Sprint(status, " ", strings.TrimSpace(body)); got != want {
					t.Errorf("%s gave %q, want %q", path, got, want)
				}
			}
			gauge := 0.0
			if test.ready == ok {
				gauge = 1
			}
			scrape(t, m, test.state).want(t, samples{"suasion_ready": gauge})
		})
	}
}

func TestAnAddressInUseNamesTheSetting(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	defer func() { _ = taken.Close() }()

	_, err = monitor.Listen(taken.Addr().String(), monitor.New(), nil)

	kafkatest.WantError(t, err, "--listen")
}

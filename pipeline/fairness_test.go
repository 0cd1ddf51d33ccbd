package pipeline_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// computed counts the tokens that have been through a model, as a clock that no load disturbs.
type computed struct {
	pipeline.Unobserved
	atomic.Int64
}

func (c *computed) Batch(_, tokens, _ int) { c.Add(int64(tokens)) }

// stepped lets the one worker finish a batch only when the test says so.
type stepped struct {
	pipeline.Unobserved
	step chan struct{}
}

func (s stepped) Batch(int, int, int) { <-s.step }

// streams runs a Stream for each list of values, with nobody reading the results, until stop is called.
func streams(t *testing.T, p *pipeline.Pipeline, roomForResults int, lists ...[][]byte) (inputs []chan record.Record, stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	for _, values := range lists {
		records := make(chan record.Record, len(values))
		for offset, value := range values {
			records <- numbered(offset, value)
		}
		inputs = append(inputs, records)
		running.Go(func() { _ = p.Stream(ctx, records, make(chan record.Result, roomForResults)) })
	}
	return inputs, func() { cancel(); running.Wait() }
}

func repeated(count int, text string) (values [][]byte) {
	for range count {
		values = append(values, post(text))
	}
	return values
}

func TestHeavyRecordsHoldUpOnlyTheirOwnStreams(t *testing.T) {
	longest, essay := strings.Repeat("a\n", 30_000), strings.Repeat("the river town. ", 1000)
	for name, others := range map[string][][][]byte{
		"the longest text, with posts behind it": {append(repeated(1, longest), repeated(2000, harmless)...)},
		"the longest texts on six streams":       {repeated(2, longest), repeated(2, longest), repeated(2, longest), repeated(2, longest), repeated(2, longest), repeated(2, longest)},
		"backlogs of essays":                     {repeated(20, essay), repeated(20, essay), repeated(20, essay)},
		"small records that normalising expands": {repeated(200, harmless+strings.Repeat("\ufdfa ", 400))},
	} {
		synctest.Test(t, func(t *testing.T) {
			o, worker := options(), stepped{step: make(chan struct{})}
			o.Models, o.Observer, o.Runtime.Workers, o.Batch.MaxWait, o.AnyLanguage = toy, worker, 1, 0, true
			p := open(t, o)
			_, stop := streams(t, p, 10_000, others...)
			defer stop()
			defer close(worker.step)

			records, results := make(chan record.Record, 1), make(chan record.Result, 1)
			go func() { _ = p.Stream(t.Context(), records, results) }()
			for offset := range 5 {
				synctest.Wait()
				records <- numbered(offset, post(loaded))
				batches := 0
				for synctest.Wait(); len(results) == 0; synctest.Wait() {
					worker.step <- struct{}{}
					batches++
				}
				if result := <-results; result.Outcome != record.Scored || batches > 2+len(others) {
					t.Fatalf("%s: post %d was %s after %d batches", name, offset, result.Outcome, batches)
				}
			}
		})
	}
}

func TestBlockedStreamsHoldLittleBetweenThemAndLeaveTheOthersFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := options()
		o.Models = toy
		p := open(t, o)
		const backlog = 1200
		lists := make([][][]byte, 256)
		for i := range lists {
			lists[i] = make([][]byte, backlog) // tombstones
		}
		inputs, stop := streams(t, p, 0, lists...)
		defer stop()
		synctest.Wait()
		taken := 0
		for _, records := range inputs {
			taken += backlog - len(records)
		}
		if taken > 8000 {
			t.Errorf("%d records were taken", taken)
		}
		if result := stream(t, p, post(loaded))[0]; result.Outcome != record.Scored {
			t.Errorf("got %+v", result)
		}
	})
}

func TestTooMuchWorkIsRefusedBeforeAnyModelRuns(t *testing.T) {
	o, clock := options(), &computed{}
	o.Observer = clock
	p := open(t, o)
	fillers := strings.TrimSuffix(strings.Repeat(`"it",`, 64), ",")
	for want, values := range map[string][][]byte{
		"the limit of 131072 tokens": {
			post(strings.Repeat("the cat, ", 20_000)), // under it for each bundle alone
			post(strings.Repeat("a\n", 128_000)), post("Well" + strings.Repeat("?,", 100_000)),
		},
		"once it is normalised, over the limit of 1048576": {
			post("This is an English sentence." + strings.Repeat("\n\ufdfa", 63_990)),
			fmt.Appendf(nil, `{"clarification": {"before": %q, "sentence": "Dry ___.", "fillers": [%s]}}`, strings.Repeat("\ufdfa", 2000), fillers),
		},
	} {
		for _, result := range stream(t, p, values...) {
			if result.Cause != record.TooLarge || !strings.HasSuffix(result.Reason, want) {
				t.Errorf("%.40s: got %s, %s: %s", result.Record.Value, result.Outcome, result.Cause, result.Reason)
			}
		}
	}
	if clock.Load() > 0 {
		t.Errorf("%d tokens were computed", clock.Load())
	}
}

func TestTheTokenLimitLeavesProseAloneAndRisesWithTheLimitOnBytes(t *testing.T) {
	o := options()
	o.Models = toy
	signs := post(strings.Repeat("a, ", 70_000))
	results := stream(t, open(t, o), post(strings.Repeat("the river town. ", 16_000)), signs)
	if results[0].Outcome != record.Scored || results[1].Cause != record.TooLarge {
		t.Errorf("prose was %s (%s), and signs were %s", results[0].Outcome, results[0].Reason, results[1].Outcome)
	}
	o.Input.MaxTextBytes = 600_000
	if result := stream(t, open(t, o), signs)[0]; result.Outcome != record.Scored {
		t.Errorf("with a higher limit: %s", result.Reason)
	}
}

package batch_test

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/proptest"
)

func TestPlan(t *testing.T) {
	now := time.Unix(100, 0)
	ago := func(seconds time.Duration) time.Time { return now.Add(-seconds * time.Second) }
	policy := batch.Policy{Tokens: 100, MaxWait: 10 * time.Second, RunCost: 8}
	type buckets = []batch.Bucket[string]
	cut := func(width int, parts ...batch.Part) batch.Cut { return batch.Cut{Parts: parts, Width: width} }
	from := func(bucket, sequences int) batch.Part { return batch.Part{Bucket: bucket, Sequences: sequences} }
	for name, c := range map[string]struct {
		buckets buckets
		want    batch.Cut
	}{
		"nothing waits":               {buckets{{Width: 8}}, batch.Cut{}},
		"young sequences wait":        {buckets{{"a", 20, 4, ago(1), -1}, {"a", 8, 1, ago(3), -3}}, batch.Cut{Wake: now.Add(7 * time.Second)}},
		"a full bucket goes":          {buckets{{"a", 8, 1, ago(3), -3}, {"a", 20, 9, ago(1), -1}}, cut(20, from(1, 5))},
		"overdue beats full":          {buckets{{"a", 20, 9, ago(1), -1}, {"a", 8, 2, ago(10), -10}}, cut(8, from(1, 2))},
		"a wide sequence goes singly": {buckets{{"a", 512, 2, now, 0}}, cut(512, from(0, 1))},
		"near widths join, the nearest first": {
			buckets{{"a", 20, 1, ago(10), -10}, {"a", 15, 1, now, 0}, {"a", 21, 2, now, 0}, {"a", 40, 1, now, 0}}, cut(21, from(0, 1), from(2, 2), from(1, 1))},
		"sequences with others of their length are not padded": {buckets{{"a", 20, 4, ago(10), -10}, {"a", 18, 5, now, 0}}, cut(20, from(0, 4))},
		"models do not mix": {buckets{{"a", 20, 1, ago(10), -10}, {"b", 20, 1, now, 0}}, cut(20, from(0, 1))},
	} {
		if got := batch.Plan(c.buckets, policy, now); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
	policy.Tokens = 1000
	if got := batch.Plan(buckets{{"a", 128, 1, ago(10), -10}, {"a", 129, 1, now, 0}}, policy, now); len(got.Parts) != 1 {
		t.Errorf("long sequences were padded: %+v", got)
	}
}

type sequence struct {
	index, flow, model, tokens int
	pause                      time.Duration
	arrived                    time.Time
}

// The queue runs on a simulated clock, with workers that take a fixed time for each batch.
func TestEverySequenceRunsOnceWithinBudgetAndNoneStarves(t *testing.T) {
	proptest.Check(t, func(rt *rapid.T) {
		milliseconds := func(most int, label string) time.Duration {
			return time.Duration(rapid.IntRange(0, most).Draw(rt, label)) * time.Millisecond
		}
		policy := batch.Policy{Tokens: rapid.IntRange(1, 200).Draw(rt, "budget"), MaxWait: milliseconds(20, "wait"), FixedShapes: rapid.Bool().Draw(rt, "buckets")}
		policy.RunCost = rapid.SampledFrom([]int{0, 5, 50}).Draw(rt, "run cost")
		workers, runTime := rapid.IntRange(1, 3).Draw(rt, "workers"), milliseconds(5, "run time")
		sequences := make([]*sequence, rapid.IntRange(1, 80).Draw(rt, "sequences"))
		for i := range sequences {
			sequences[i] = &sequence{index: i, model: rapid.IntRange(0, 1).Draw(rt, "model"), tokens: rapid.IntRange(1, 40).Draw(rt, "tokens"), pause: milliseconds(3, "pause")}
		}

		batches, started := simulate(t, policy, workers, func(batch.Shape) time.Duration { return runTime }, sequences)

		runs := make([]int, len(sequences))
		for b, cut := range batches {
			if len(cut.Sequences) > 1 && len(cut.Sequences)*cut.Width > policy.Tokens {
				rt.Fatalf("%d sequences of width %d are over the budget", len(cut.Sequences), cut.Width)
			}
			for _, r := range cut.Sequences {
				runs[r.index]++
				if r.model != cut.Model || policy.Width(r.tokens) > cut.Width || policy.RunCost == 0 && policy.Width(r.tokens) != cut.Width {
					rt.Fatalf("sequence %+v is in a batch for model %d at width %d", r, cut.Model, cut.Width)
				}
				// Once overdue, a sequence waits only for running batches and for sequences that came no later.
				ahead := 0
				for _, other := range sequences {
					if !other.arrived.After(r.arrived) {
						ahead++
					}
				}
				if waited := started[b].Sub(r.arrived); waited > policy.MaxWait+time.Duration(ahead)*runTime {
					rt.Fatalf("sequence %d waited %v", r.index, waited)
				}
			}
		}
		for index, n := range runs {
			if n != 1 {
				rt.Fatalf("sequence %d ran %d times", index, n)
			}
		}
	})
}

func simulate(t *testing.T, policy batch.Policy, workers int, runTime func(batch.Shape) time.Duration, sequences []*sequence) (batches []batch.Batch[int, *sequence], started []time.Time) {
	synctest.Test(t, func(t *testing.T) {
		queue := batch.NewQueue[int, *sequence](policy)
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		var flows [2]batch.Flow
		var mu sync.Mutex
		var running sync.WaitGroup
		for range workers {
			running.Go(func() {
				for {
					cut, err := queue.Take(ctx)
					if errors.Is(err, context.DeadlineExceeded) {
						return
					}
					mu.Lock()
					batches, started = append(batches, cut), append(started, time.Now())
					mu.Unlock()
					time.Sleep(runTime(policy.Shape(len(cut.Sequences), cut.Width)))
				}
			})
		}
		for _, r := range sequences {
			time.Sleep(r.pause)
			r.arrived = time.Now()
			queue.Put(&flows[r.flow], r.model, r.tokens, r)
		}
		running.Wait()
	})
	return batches, started
}

func TestSequencesThatArriveTogetherShareABatch(t *testing.T) {
	sequences := []*sequence{{tokens: 12}, {tokens: 30}, {tokens: 12, pause: time.Millisecond}, {tokens: 12, pause: time.Millisecond}}
	batches, _ := simulate(t, batch.Policy{Tokens: 64, MaxWait: 5 * time.Millisecond}, 1, onGPU, sequences)
	if len(batches) != 2 || len(batches[0].Sequences) != 3 || batches[0].Width != 12 {
		t.Errorf("got %+v, want three sequences at width 12 and then one", batches)
	}
}

func TestAShortPostDoesNotWaitForAnotherFlowsBacklog(t *testing.T) {
	for _, heavy := range []int{20, 512} { // in the post's own bucket, and in another
		var sequences []*sequence
		for range 2000 {
			sequences = append(sequences, &sequence{tokens: heavy})
		}
		for range 20 {
			sequences = append(sequences, &sequence{flow: 1, tokens: 20, pause: 50 * time.Millisecond})
		}
		policy := batch.Policy{Tokens: 256}
		batches, started := simulate(t, policy, 1, onCPU, sequences)
		longest := onCPU(batch.Shape{Sequences: 1, Width: max(heavy, policy.Tokens)})
		for b, cut := range batches {
			for _, r := range cut.Sequences {
				if waited := started[b].Sub(r.arrived); r.flow == 1 && waited > 2*longest {
					t.Fatalf("behind sequences of %d tokens, a post waited %v", heavy, waited)
				}
			}
		}
	}
}

func TestBusyFlowsGetEqualTokens(t *testing.T) {
	var sequences []*sequence
	for flow, tokens := range []int{512, 16} {
		for range 100_000 / tokens {
			sequences = append(sequences, &sequence{flow: flow, tokens: tokens})
		}
	}
	batches, _ := simulate(t, batch.Policy{Tokens: 256, MaxWait: time.Millisecond}, 1, onCPU, sequences)
	var lead int
	for _, cut := range batches[len(batches)/10 : len(batches)/2] {
		for _, r := range cut.Sequences {
			lead += r.tokens * (1 - 2*r.flow)
		}
	}
	if max(lead, -lead) > 1024 {
		t.Errorf("one flow got %d tokens more than the other", lead)
	}
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"gonum.org/v1/gonum/stat"
)

const (
	warmUp       = 2 * time.Second
	pollInterval = 100 * time.Millisecond
	longestWait  = 3 * time.Minute
)

// measure gives posts a second.
type measure func(context.Context) (float64, error)

// rateOf measures a contender on a backlog. Each of inspect sees the trial before it stops.
func (b *bench) rateOf(c contender, in input, inspect ...func(*trial) error) measure {
	return func(ctx context.Context) (float64, error) {
		t, err := b.start(ctx, c, in)
		if err != nil {
			return 0, err
		}
		defer t.stop()
		rate, err := t.rate(b.window)
		for _, see := range inspect {
			if err == nil {
				err = see(t)
			}
		}
		return rate, err
	}
}

// rate leaves out the start. Results come in bursts, so it is the slope of a line
// through the moments when their count rose: the flats between would tilt it.
func (t *trial) rate(window time.Duration) (float64, error) {
	var first time.Time
	var seconds, counts []float64
	for started, last := time.Now(), 0; time.Since(started) < longestWait+window; time.Sleep(pollInterval) {
		done, err := t.done()
		if err != nil {
			return 0, err
		}
		if done == last {
			continue
		} else if last == 0 {
			first = time.Now()
		}
		last = done
		timed := 0.0
		if since := time.Since(first); since >= warmUp {
			seconds, counts = append(seconds, since.Seconds()), append(counts, float64(done))
			timed = since.Seconds() - seconds[0]
		}
		// Near the end of the backlog, some partitions are empty.
		if drained := done > t.input.records*9/10; drained && timed < min(window, time.Second).Seconds() {
			return 0, errors.New("the backlog ran out too soon: raise -records")
		} else if drained || timed >= window.Seconds() {
			_, slope := stat.LinearRegression(seconds, counts, nil, false)
			return slope, nil
		}
	}
	return 0, errors.New("a contender gives no answers")
}

// wholeRateOf times Suasion from its first batch to the end of the input. It is
// for slow models, whose results lag the work done by longer than a window.
func (b *bench) wholeRateOf(c contender, in input) measure {
	return func(ctx context.Context) (float64, error) {
		t, err := b.start(ctx, c, in)
		if err != nil {
			return 0, err
		}
		defer t.stop()
		for launched := time.Now(); t.ctx.Err() == nil && time.Since(launched) < longestWait; time.Sleep(pollInterval) {
			// It does not listen until its models have loaded.
			if metrics, _ := t.metrics(); metrics["suasion_computed_tokens_total"] > 0 {
				break
			}
		}
		started := time.Now()
		err = t.await(in.records)
		return float64(in.records) / time.Since(started).Seconds(), err
	}
}

// await returns once the trial has answered this many posts.
func (t *trial) await(posts int) error {
	for rose, last := time.Now(), 0; time.Since(rose) < longestWait; time.Sleep(pollInterval) {
		if done, err := t.done(); err != nil || done >= posts {
			return err
		} else if done > last {
			rose, last = time.Now(), done
		}
	}
	return errors.New("a contender gives no more answers")
}

// metrics gives Suasion's counters and gauges that have no labels, and as NAME_sum/VALUE the sums of histograms that have one.
func (t *trial) metrics() (_ map[string]float64, err error) {
	response, err := http.Get("http://" + t.listen + "/metrics")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	values := map[string]float64{}
	for name, family := range families {
		values[name] = family.Metric[0].GetCounter().GetValue() + family.Metric[0].GetGauge().GetValue()
		for _, series := range family.Metric {
			if series.Histogram != nil && len(series.Label) == 1 {
				values[name+"_sum/"+series.Label[0].GetValue()] = series.Histogram.GetSampleSum()
			}
		}
	}
	return values, err
}

// samples holds the results of one measure, in order of size.
type samples []float64

func (s samples) median() float64 { return (s[(len(s)-1)/2] + s[len(s)/2]) / 2 }

func (s samples) String() string {
	digits := 0
	if s.median() < 100 {
		digits = 1
	}
	return fmt.Sprintf("%.*f (%.*f to %.*f)", digits, s.median(), digits, s[0], digits, s[len(s)-1])
}

// interleave takes the measures in turn, round after round, so that a change in the machine's speed meets them all.
func interleave(ctx context.Context, rounds int, measures ...measure) ([]samples, error) {
	all := make([]samples, len(measures))
	for range rounds {
		for i, take := range measures {
			value, err := take(ctx)
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(os.Stderr, "%.1f ", value)
			all[i] = append(all[i], value)
			slices.Sort(all[i])
		}
		fmt.Fprintln(os.Stderr)
	}
	return all, nil
}

// fastest tries each of a contender's settings once.
func (b *bench) fastest(ctx context.Context, in input, settings []contender) (contender, error) {
	rates := map[string]float64{}
	for _, c := range settings {
		rate, err := b.rateOf(c, in)(ctx)
		if err != nil {
			return c, err
		}
		rates[c.name] = rate
		row(c.name, fmt.Sprintf("%.0f", rate))
	}
	return slices.MaxFunc(settings, func(x, y contender) int { return cmp.Compare(rates[x.name], rates[y.name]) }), nil
}

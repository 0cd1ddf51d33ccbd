package main

import (
	"context"
	"errors"
	"syscall"
	"time"

	"gonum.org/v1/gonum/stat"
)

// warmUpPosts is about as many as Suasion takes in at its start, whose answers come late.
const warmUpPosts = 512

var errNoAnswers = errors.New("a contender gives no answers")

// measure gives one figure, such as posts a second.
type measure func(context.Context) (float64, error)

// warmUp is the time from a trial's first answer to the start of its window.
func warmUp(window time.Duration) time.Duration { return window / 3 }

// rateOf measures a contender on a backlog.
func (b *bench) rateOf(c contender, in input, window time.Duration, inspect ...inspector) measure {
	return func(ctx context.Context) (float64, error) {
		t, err := b.start(ctx, c, in)
		if err != nil {
			return 0, err
		}
		defer t.stop()
		if c.drains {
			return t.drainedRate(window, inspect)
		}
		rate, err := t.rate(window)
		if err != nil {
			return 0, err
		}
		return rate, t.show(inspect)
	}
}

// drainedRate times the service from its first batch to its last answer, which follows a stop at
// the window's end, or else the end of the input. Answers leave in order, so they trail the work
// by up to a thousand posts, and unevenly. Only after a drain does their count match the time.
func (t *trial) drainedRate(window time.Duration, inspect []inspector) (float64, error) {
	for launched := time.Now(); t.ctx.Err() == nil && time.Since(launched) < longestWait; time.Sleep(pollInterval) {
		// It does not listen until its models have loaded.
		if m, _ := t.metrics(); m["suasion_computed_tokens_total"] > 0 {
			break
		}
	}
	started, posts, took := time.Now(), 0, time.Duration(0)
	for stopping, exited := false, false; !exited; time.Sleep(pollInterval) {
		exited = t.exited.Load()
		done, err := t.done()
		if done > posts {
			posts, took = done, time.Since(started)
		}
		if err == nil && !stopping && (time.Since(started) >= window || done >= t.input.records) {
			stopping, err = true, errors.Join(t.show(inspect), t.processes[0].Signal(syscall.SIGTERM))
		}
		if err != nil {
			return 0, err
		}
	}
	if posts == 0 {
		return 0, errNoAnswers
	}
	return float64(posts) / took.Seconds(), nil
}

// rate adds up the processes' own rates, since their bursts are out of step.
func (t *trial) rate(window time.Duration) (float64, error) {
	meters := make([]meter, len(t.processes))
	for i := range meters {
		meters[i] = newMeter(t.burst, window)
	}
	for started := time.Now(); time.Since(started) < longestWait+window; time.Sleep(pollInterval) {
		counts, err := t.progress()
		if err != nil {
			return 0, err
		}
		done, timed := 0, window
		for i, count := range counts {
			meters[i].see(time.Since(started), count)
			done, timed = done+count, min(timed, meters[i].timed())
		}
		// Near the end of the backlog, some partitions are empty.
		if drained := done > t.input.records*9/10; drained && timed < window/2 {
			return 0, errors.New("the backlog ran out too soon: raise -backlog")
		} else if drained || timed == window {
			var total float64
			for _, m := range meters {
				total += m.rate()
			}
			return total, nil
		}
	}
	return 0, errNoAnswers
}

// meter finds one process's rate, as the slope of a line through the moments when it finished
// a burst of answers. The flats between bursts would tilt the line, and so would half a burst.
type meter struct {
	burst             int
	warmUp, first     time.Duration
	warmUpPosts, last int
	seconds, counts   []float64
}

func newMeter(burst int, window time.Duration) meter {
	if burst > 0 { // nothing is in flight after a burst, so the first is warm-up enough
		return meter{burst: burst}
	}
	return meter{burst: 1, warmUp: warmUp(window), warmUpPosts: warmUpPosts}
}

func (m *meter) see(now time.Duration, count int) {
	if count -= count % m.burst; count == m.last {
		return
	}
	if m.last == 0 {
		m.first = now
	}
	if m.last = count; now-m.first >= m.warmUp && count >= m.warmUpPosts {
		m.seconds, m.counts = append(m.seconds, now.Seconds()), append(m.counts, float64(count))
	}
}

func (m *meter) timed() time.Duration {
	if len(m.seconds) == 0 {
		return 0
	}
	return time.Duration((m.seconds[len(m.seconds)-1] - m.seconds[0]) * float64(time.Second))
}

func (m *meter) rate() float64 {
	_, slope := stat.LinearRegression(m.seconds, m.counts, nil, false)
	return slope
}

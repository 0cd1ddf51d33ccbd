package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
	"gonum.org/v1/plot/plotter"
)

// latency sets Suasion beside the ONNX Runtime baseline. rates has the contenders' throughput, by workload.
func (b *bench) latency(ctx context.Context, contenders []contender, rates map[string][]samples) error {
	ours, theirs := contenders[screenOn], contenders[onnxRuntime]
	table("Short posts' p99 in ms, at half of the baseline's throughput", "workload", "posts a second", ours.name, theirs.name)
	for _, w := range []workload{b.everyday.workload, b.essays.workload} {
		load := rates[w.name][onnxRuntime].median() / 2
		p99, err := interleave(ctx, b.rounds, b.latencyOf(ours, w, load, b.window), b.latencyOf(theirs, w, load, b.window))
		if err != nil {
			return err
		}
		row(w.name, fmt.Sprintf("%.0f", load), p99[0].String(), p99[1].String())
	}

	var curves []curve
	for _, i := range []int{screenOn, onnxRuntime} {
		line := curve{name: contenders[i].name}
		for _, share := range []float64{0.2, 0.5, 0.7, 0.85} {
			load := share * rates[b.everyday.name][i].median()
			p99, err := b.latencyOf(contenders[i], b.everyday.workload, load, b.window/2)(ctx)
			if err != nil {
				return err
			}
			line.points = append(line.points, plotter.XY{X: load, Y: p99})
		}
		curves = append(curves, line)
	}
	fmt.Println("\nLatency against load is in", b.plot)
	return plotLatency(b.plot, curves)
}

// latencyOf gives the 99th percentile, in milliseconds, of the time from a short
// post's sending to the arrival of its spans. Posts come at random, at a mean rate.
func (b *bench) latencyOf(c contender, w workload, rate float64, window time.Duration) measure {
	return func(ctx context.Context) (float64, error) {
		topic, remove, err := b.site.create(ctx, "")
		if err != nil {
			return 0, err
		}
		defer remove()
		t, err := b.start(ctx, c, input{workload: w, topic: topic})
		if err != nil {
			return 0, err
		}
		defer t.stop()
		ctx, cancel := context.WithTimeout(t.ctx, longestWait)
		defer cancel()

		// Once these are answered, every process is up and every connection made.
		primer := 16 * b.site.partitions
		if err := b.site.fill(ctx, topic, w, 0, primer); err != nil {
			return 0, err
		}
		firstTimed := primer + int(rate*warmUp(window).Seconds())
		due := make([]atomic.Pointer[time.Time], firstTimed+1+int(rate*window.Seconds()))

		group, ctx := errgroup.WithContext(ctx)
		var latencies []float64
		answered := 0
		err = b.site.follow(ctx, t.prefix+".spans", func(r *kgo.Record) bool {
			if i, _ := strconv.Atoi(string(r.Key)); i >= firstTimed && i%essayEvery != essayEvery-1 {
				latencies = append(latencies, time.Since(*due[i].Load()).Seconds()*1000)
			}
			if answered++; answered == primer {
				group.Go(func() error { return b.send(ctx, topic, w, primer, due, rate) })
			}
			return answered < len(due)
		})
		if err = errors.Join(err, group.Wait()); err != nil {
			return 0, err
		}
		slices.Sort(latencies)
		return latencies[len(latencies)*99/100], nil
	}
}

// send notes when each post was due and not when it left, so that a stall of the sender hides nothing.
func (b *bench) send(ctx context.Context, topic string, w workload, first int, due []atomic.Pointer[time.Time], rate float64) error {
	rng, next := seeded(0), time.Now()
	for i := first; i < len(due) && ctx.Err() == nil; i++ {
		next = next.Add(time.Duration(rng.ExpFloat64() / rate * float64(time.Second)))
		time.Sleep(time.Until(next))
		due[i].Store(new(next))
		b.site.client.Produce(ctx, b.site.record(topic, w, i), nil) // a lost post shows as a timeout
	}
	return b.site.client.Flush(ctx)
}

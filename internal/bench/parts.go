package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/plot/plotter"
)

// A ceiling's run takes every batch of the starter, and every so many of the full models.
const fullCeilingStride = 40

func table(title string, columns ...string) {
	fmt.Printf("\n## %s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func ratio(x, y samples) string { return fmt.Sprintf("%.2f", x.median()/y.median()) }

// compare sets Suasion against the others, each at its best settings: in throughput, and then in latency.
func (b *bench) compare(ctx context.Context) error {
	table("Settings of the others, one run each", "contender", "short posts a second")
	usual, err := b.fastest(ctx, b.short, b.usualSettings())
	if err != nil {
		return err
	}
	tuned, err := b.fastest(ctx, b.short, b.tunedSettings())
	if err != nil {
		return err
	}

	var ourRates, tunedRates []float64
	for _, in := range []input{b.short, b.essays} {
		ours, theirs := answers{}, []answers{{}, {}}
		var padding float64
		notePadding := func(t *trial) error {
			metrics, err := t.metrics()
			padding = metrics["suasion_padding_tokens_total"] / metrics["suasion_computed_tokens_total"]
			return err
		}
		// The others may start with any partition, and their answers need some of ours to meet.
		reachEveryPartition := func(t *trial) error { return t.await(min(in.records, 600*b.site.partitions)) }
		rates, err := interleave(ctx, b.rounds,
			b.rateOf(b.suasion("run"), in, notePadding, reachEveryPartition, b.keep(ours)),
			b.rateOf(usual, in, b.keep(theirs[0])),
			b.rateOf(tuned, in, b.keep(theirs[1])),
			ceilingOf(b.models, in.workload, 1))
		if err != nil {
			return err
		}
		table("Throughput: "+in.name, "contender", "posts a second", "Suasion's speed-up")
		for i, name := range []string{"Suasion", usual.name, tuned.name, "ceiling"} {
			row(name, rates[i].String(), ratio(rates[0], rates[i]))
		}
		fmt.Printf("\nPadding is %.1f%% of the tokens.\n", 100*padding)
		for i, name := range []string{"usual", "tuned"} {
			summary, err := agreement(ours, theirs[i], boundsOf[name])
			if err != nil {
				return err
			}
			fmt.Printf("Against %s, %s.\n", name, summary)
		}
		ourRates, tunedRates = append(ourRates, rates[0].median()), append(tunedRates, rates[2].median())
	}
	return b.compareLatency(ctx, tuned, ourRates, tunedRates)
}

func (b *bench) compareLatency(ctx context.Context, tuned contender, ourRates, tunedRates []float64) error {
	ours := b.suasion("run")
	table("Short posts' p99 in ms, at half of tuned's throughput", "workload", "posts a second", "Suasion", "tuned")
	for i, in := range []input{b.short, b.essays} {
		load := tunedRates[i] / 2
		p99, err := interleave(ctx, b.rounds, b.latencyOf(ours, in.workload, load), b.latencyOf(tuned, in.workload, load))
		if err != nil {
			return err
		}
		row(in.name, fmt.Sprintf("%.0f", load), p99[0].String(), p99[1].String())
	}

	curves := []curve{{name: "Suasion"}, {name: "tuned Python"}}
	for _, share := range []float64{0.2, 0.5, 0.7, 0.85} {
		loads := []float64{share * ourRates[0], share * tunedRates[0]}
		p99, err := interleave(ctx, 1, b.latencyOf(ours, b.short.workload, loads[0]), b.latencyOf(tuned, b.short.workload, loads[1]))
		if err != nil {
			return err
		}
		for i := range curves {
			curves[i].points = append(curves[i].points, plotter.XY{X: loads[i], Y: p99[i].median()})
		}
	}
	fmt.Println("\nLatency against load is in", b.plot)
	return plotLatency(b.plot, curves)
}

// variants sets Suasion against itself.
func (b *bench) variants(ctx context.Context) error {
	reposts, err := b.prepareInput(ctx, b.corpus.withReposts(), b.short.records/4)
	if err != nil {
		return err
	}
	rates, err := interleave(ctx, b.rounds,
		b.rateOf(b.suasion("run"), b.short),
		b.rateOf(b.suasion("replay"), b.short),
		b.rateOf(b.suasion("score"), b.short),
		b.rateOf(b.suasion("run", "--models", filepath.Join(b.scratch, "stub")), b.short),
		b.rateOf(b.suasion("run"), reposts),
		b.rateOf(b.suasion("run", "--cache-posts=10000"), reposts))
	if err != nil {
		return err
	}
	table("Suasion's other ways", "short posts", "posts a second", "over run's")
	for i, name := range []string{"run", "replay", "score", "run, with a graph that computes nothing"} {
		row(name, rates[i].String(), ratio(rates[i], rates[0]))
	}
	row("30% reposts, cache off", rates[4].String(), "")
	row("30% reposts, cache on", rates[5].String(), ratio(rates[5], rates[4]))
	return nil
}

func (b *bench) ensemble(ctx context.Context) error {
	in, err := b.prepareInput(ctx, b.short.workload, 400*runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	rates, err := interleave(ctx, b.rounds,
		b.wholeRateOf(b.suasion("run", "--models", b.full), in), ceilingOf(b.full, b.short.workload, fullCeilingStride))
	if err != nil {
		return err
	}
	table("The full ensembles", "contender", "short posts a second", "Suasion's speed-up")
	row("Suasion", rates[0].String(), "")
	row("its members' ceilings", rates[1].String(), ratio(rates[0], rates[1]))
	return nil
}

// memory runs every starter, with the cache on, on a backlog that never ends.
func (b *bench) memory(ctx context.Context) error {
	const backlog, reports = 50_000, 10
	in, err := b.prepareInput(ctx, b.corpus.withEverything(), backlog)
	if err != nil {
		return err
	}
	t, err := b.start(ctx, b.suasion("run", "--tasks=discourse,plausibility", "--cache-posts=10000"), in)
	if err != nil {
		return err
	}
	defer t.stop()
	table("Memory", "after", "posts", "most resident since the line above (MB)")
	var resident []float64
	for started, report := time.Now(), 1; report <= reports; {
		time.Sleep(time.Second)
		done, err := t.done()
		if err == nil && done > 0 {
			var metrics map[string]float64
			metrics, err = t.metrics()
			resident = append(resident, metrics["process_resident_memory_bytes"]/1e6)
		}
		if err = errors.Join(err, b.site.fill(ctx, in.topic, in.workload, in.records, done+backlog)); err != nil {
			return err
		}
		in.records = done + backlog
		if due := b.soak * time.Duration(report) / reports; time.Since(started) >= due && len(resident) > 0 {
			row(due.String(), fmt.Sprint(done), fmt.Sprintf("%.0f", slices.Max(resident)))
			report, resident = report+1, nil
		}
	}
	return nil
}

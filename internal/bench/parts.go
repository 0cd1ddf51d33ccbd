package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	// stubSpeedUp allows for how much sooner a backlog goes when the graphs compute nothing.
	stubSpeedUp = 6
	// The full models get this many posts for each core and second, which is about what they manage.
	fullRate, fullRateScreened = 60, 400
	// The ceiling's run takes one post in this many.
	ceilingStride = 2
)

// stub measures everything but the models. python/stub.py describes its graphs.
func (b *bench) stub(ctx context.Context) error {
	if err := b.derive(ctx, "stub.py"); err != nil {
		return err
	}
	in, err := b.site.load(ctx, b.corpus.withNewWords(), stubSpeedUp*b.everyday.records)
	if err != nil {
		return err
	}
	on, off := b.withAndWithoutScreen(filepath.Join(b.scratch, "stub"))
	table("Graphs that compute nothing", "workload", "contender", "posts a second", "Suasion's speed-up", "with the screen off", "peak memory (MB)")
	_, err = b.throughput(ctx, in, append([]contender{on, off}, b.earlierRelease(filepath.Join(b.scratch, "stub-format-1"))...))
	return err
}

// fullSet sets the full models against themselves with no screens.
func (b *bench) fullSet(ctx context.Context) error {
	on, off := b.withAndWithoutScreen(b.full)
	contenders, posts := []contender{on, off}, []int{b.perWindow(fullRateScreened), b.perWindow(fullRate)}
	measures, counted := make([]measure, len(contenders)), make([]metrics, len(contenders))
	for i, c := range contenders {
		in, err := b.site.load(ctx, b.everyday.workload, posts[i])
		if err != nil {
			return err
		}
		// The input ends first, since a slow ensemble would not drain in time.
		measures[i] = b.rateOf(c, in, time.Hour, keepMetrics(&counted[i]))
	}
	rates, err := interleave(ctx, b.rounds, measures...)
	if err != nil {
		return err
	}
	table("The full set on everyday posts", "contender", "posts", "posts a second", "the screens' speed-up", "settled by each tier, from the first")
	for i, c := range contenders {
		row(c.name, fmt.Sprint(posts[i]), rates[i].String(), ratio(rates[screenOn], rates[i]), counted[i].settled())
	}
	return nil
}

// variants sets Suasion against itself.
func (b *bench) variants(ctx context.Context) error {
	reposts, err := b.site.load(ctx, b.corpus.withReposts(), b.everyday.records)
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	for i := range b.everyday.records {
		lines.Write(append(b.everyday.record(i), '\n'))
	}
	file := filepath.Join(b.scratch, "everyday.jsonl")
	if err := os.WriteFile(file, lines.Bytes(), 0o600); err != nil {
		return err
	}
	rates, err := interleave(ctx, b.rounds,
		b.rateOf(b.suasion(b.today, "run"), b.everyday, b.window),
		b.rateOf(b.suasion(b.today, "replay"), b.everyday, b.window),
		b.rateOf(b.suasion(b.today, "score", file), b.everyday, b.window),
		b.servedRate,
		b.rateOf(b.suasion(b.today, "run", "--cache-posts=10000"), reposts, b.window),
		ceilingOf(b.today.models, b.everyday.workload, ceilingStride))
	if err != nil {
		return err
	}
	table("Suasion's other ways", "everyday posts, by", "posts a second", "over run's")
	for i, name := range []string{
		"run", "replay", "score", fmt.Sprintf("serve, with %d callers who each send one post a request", callers),
		"run on 30% reposts, with the cache on", "the graphs alone, on ready-made batches",
	} {
		row(name, rates[i].String(), ratio(rates[i], rates[0]))
	}
	return nil
}

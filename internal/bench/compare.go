package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// The places of the contenders in a comparison. An earlier release may follow.
const (
	screenOn = iota
	screenOff
	onnxRuntime
	pyTorch
)

// compare sets Suasion against the baselines, each at its best settings, and against an earlier release.
func (b *bench) compare(ctx context.Context) error {
	if err := b.derive(ctx, "prepare.py"); err != nil {
		return err
	}
	contenders := make([]contender, pyTorch+1)
	contenders[screenOn], contenders[screenOff] = b.withAndWithoutScreen(b.today.models)
	contenders = append(contenders, b.earlierRelease(b.earlier.models)...)
	var tuning [][]string
	for i, settings := range [][]contender{b.onnxRuntimeSettings(), b.pyTorchSettings()} {
		best, rows, err := b.fastest(ctx, settings)
		if err != nil {
			return err
		}
		contenders[onnxRuntime+i], tuning = best, append(tuning, rows...)
	}

	table("Throughput", "workload", "contender", "posts a second", "Suasion's speed-up", "with the screen off", "peak memory (MB)")
	rates := map[string][]samples{}
	for _, in := range []input{b.everyday, b.heated, b.essays} {
		var err error
		if rates[in.name], err = b.throughput(ctx, in, contenders); err != nil {
			return err
		}
	}
	table("The baselines' settings, one short run each", "contender", "processes × settings", "everyday posts a second", "chosen")
	for _, cells := range tuning {
		row(cells...)
	}
	return errors.Join(b.tiers(ctx, contenders[screenOn]), b.agreement(ctx, contenders), b.latency(ctx, contenders, rates))
}

// fastest tries each of a baseline's settings once, and gives a table's row for each.
func (b *bench) fastest(ctx context.Context, settings []contender) (_ contender, rows [][]string, _ error) {
	best, bestRate := 0, 0.0
	for i, c := range settings {
		rate, err := b.rateOf(c, b.everyday, max(time.Second, b.window/2))(ctx)
		if err != nil {
			return c, nil, err
		}
		if rows = append(rows, []string{c.name, c.settings, fmt.Sprintf("%.0f", rate), ""}); rate > bestRate {
			best, bestRate = i, rate
		}
	}
	rows[best][3] = "yes"
	return settings[best], rows, nil
}

// throughput interleaves the contenders on one input, and prints a row for each.
func (b *bench) throughput(ctx context.Context, in input, contenders []contender) ([]samples, error) {
	measures, peaks := make([]measure, len(contenders)), make([]peak, len(contenders))
	for i, c := range contenders {
		measures[i] = b.rateOf(c, in, b.window, peaks[i].note)
	}
	rates, err := interleave(ctx, b.rounds, measures...)
	for i, rate := range rates {
		row(in.name, contenders[i].name, rate.String(), ratio(rates[screenOn], rate), ratio(rates[screenOff], rate), peaks[i].String())
	}
	return rates, err
}

// tiers counts over one lap of each workload.
func (b *bench) tiers(ctx context.Context, c contender) error {
	table("Tiers", "workload", "posts", "settled by each tier, from the first", "padding")
	for _, w := range []workload{b.everyday.workload, b.heated.workload, b.essays.workload} {
		in, err := b.site.load(ctx, w, w.lap)
		if err != nil {
			return err
		}
		var m metrics
		if err := b.complete(ctx, c, in, keepMetrics(&m)); err != nil {
			return err
		}
		row(w.name, fmt.Sprint(w.lap), m.settled(), m.padding())
	}
	return nil
}

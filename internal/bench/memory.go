package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/prometheus/procfs"
)

// peak is the most memory that a contender's processes have held together in any trial, in bytes.
type peak uint64

func (p *peak) note(t *trial) error {
	if runtime.GOOS != "linux" { // no other keeps the figure for a running process
		return nil
	}
	var total peak
	for _, running := range t.processes {
		process, err := procfs.NewProc(running.Pid)
		if err != nil {
			return err
		}
		status, err := process.NewStatus()
		if err != nil {
			return err
		}
		total += peak(status.VmHWM)
	}
	*p = max(*p, total)
	return nil
}

func (p peak) String() string {
	if p == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f", float64(p)/1e6)
}

// memory runs every starter, with the cache on, on a backlog that never ends.
func (b *bench) memory(ctx context.Context) error {
	const backlog, reports = 50_000, 5
	in, err := b.site.load(ctx, b.corpus.withEverything(), backlog)
	if err != nil {
		return err
	}
	t, err := b.start(ctx, b.suasion(b.today, "run", "--tasks=discourse,plausibility", "--cache-posts=10000"), in)
	if err != nil {
		return err
	}
	defer t.stop()
	table("Memory with every starter and the cache", "after", "posts", "resident (MB)", "peak so far (MB)")
	var most peak
	for started, report := time.Now(), 1; report <= reports; {
		time.Sleep(time.Second)
		done, err := t.done()
		if err = errors.Join(err, b.site.fill(ctx, in.topic, in.workload, in.records, done+backlog)); err != nil {
			return err
		}
		in.records = done + backlog
		if due := b.soak * time.Duration(report) / reports; time.Since(started) >= due && done > 0 {
			m, err := t.metrics()
			if err = errors.Join(err, most.note(t)); err != nil {
				return err
			}
			row(time.Since(started).Round(time.Second).String(), fmt.Sprint(done), fmt.Sprintf("%.0f", m["process_resident_memory_bytes"]/1e6), most.String())
			report++
		}
	}
	return nil
}

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const (
	pollInterval = 25 * time.Millisecond
	longestWait  = 3 * time.Minute
)

// trial is a contender at work, with output topics of its own.
type trial struct {
	// ctx ends, with the cause, if a process fails.
	ctx            context.Context
	input          input
	prefix, listen string
	processes      []*os.Process
	// exited says that a process has ended.
	exited atomic.Bool
	// progress counts the posts that each process has answered.
	progress func() ([]int, error)
	burst    int
	stop     func()
}

func (b *bench) start(ctx context.Context, c contender, in input) (*trial, error) {
	prefix, remove, err := b.site.create(ctx, ".techniques", ".spans", ".discourse", ".plausibility", ".skipped", ".dead")
	if err != nil {
		return nil, err
	}
	t := &trial{input: in, prefix: prefix, burst: c.burst}
	if t.listen, err = freeAddress(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	var printed lineCounter
	t.ctx, t.stop = ctx, func() { cancel(nil); running.Wait(); remove() }
	commands := c.commands(t)
	t.progress = func() ([]int, error) {
		if c.prints {
			return []int{int(printed.lines.Load()) / 2}, context.Cause(ctx)
		}
		return b.site.count(prefix+".spans", len(commands)), context.Cause(ctx)
	}
	threads := strconv.Itoa(runtime.GOMAXPROCS(0) / len(commands))
	for _, line := range commands {
		var log bytes.Buffer
		cmd := exec.CommandContext(ctx, line[0], line[1:]...)
		// PyTorch and the tokenizers would each take all the host's cores.
		cmd.Env = append(cmd.Environ(), "OMP_NUM_THREADS="+threads, "RAYON_NUM_THREADS="+threads)
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &printed, &log, time.Second
		if err := cmd.Start(); err != nil {
			t.stop()
			return nil, err
		}
		t.processes = append(t.processes, cmd.Process)
		running.Go(func() {
			defer t.exited.Store(true)
			if err := cmd.Wait(); err != nil {
				cancel(fmt.Errorf("%s: %w\n%s", c.name, err, &log))
			}
		})
	}
	return t, nil
}

// done counts the posts that have been answered.
func (t *trial) done() (total int, _ error) {
	counts, err := t.progress()
	for _, count := range counts {
		total += count
	}
	return total, err
}

// finish returns once the trial has answered all of its input.
func (t *trial) finish() error {
	for rose, last := time.Now(), 0; time.Since(rose) < longestWait; time.Sleep(pollInterval) {
		if done, err := t.done(); err != nil || done >= t.input.records {
			return err
		} else if done > last {
			rose, last = time.Now(), done
		}
	}
	return errors.New("a contender gives no more answers")
}

// inspector looks at a trial before it stops.
type inspector func(*trial) error

func (t *trial) show(inspectors []inspector) (err error) {
	for _, inspect := range inspectors {
		err = errors.Join(err, inspect(t))
	}
	return err
}

// complete takes a contender through the whole of an input, untimed.
func (b *bench) complete(ctx context.Context, c contender, in input, inspect inspector) error {
	t, err := b.start(ctx, c, in)
	if err != nil {
		return err
	}
	defer t.stop()
	if err := t.finish(); err != nil {
		return err
	}
	return inspect(t)
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

type lineCounter struct{ lines atomic.Int64 }

func (c *lineCounter) Write(p []byte) (int, error) {
	c.lines.Add(int64(bytes.Count(p, []byte{'\n'})))
	return len(p), nil
}

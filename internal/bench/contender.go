package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// contender is a way to score a topic.
type contender struct {
	name string
	// commands gives a command line for each process of a trial.
	commands func(*trial) [][]string
	// prints says that it writes results to standard output, and not to Kafka.
	prints bool
}

// suasion runs one of the program's commands on techniques and spans, with the cache off.
// Flags can add tasks, and replace the models and the other settings.
func (b *bench) suasion(command string, flags ...string) contender {
	return contender{name: command, prints: command == "score", commands: func(t *trial) [][]string {
		kafka := []string{"--brokers", b.site.broker.Addr(), "--topic", t.input.topic, "--output-prefix", t.prefix}
		own := map[string][]string{
			"run":    append(kafka, "--group", t.prefix, "--listen", t.listen),
			"replay": slices.Concat(kafka, []string{"--from=earliest", "--to=latest"}),
			"serve":  {"--listen", t.listen},
			"score":  {t.input.file},
		}[command]
		if !slices.Contains(flags, "--models") {
			own = append(own, "--models", b.models)
		}
		return [][]string{slices.Concat([]string{b.program, command, "--tasks=techniques,spans", "--cache-posts=0"}, own, flags)}
	}}
}

// python shares the partitions among some processes.
func (b *bench) python(style string, processes int, flags ...string) contender {
	name := fmt.Sprintf("%s, %d × `%s`", style, processes, strings.Join(flags, " "))
	return contender{name: name, commands: func(t *trial) (commands [][]string) {
		for process := range processes {
			var partitions []string
			for partition := process; partition < b.site.partitions; partition += processes {
				partitions = append(partitions, strconv.Itoa(partition))
			}
			commands = append(commands, append([]string{
				b.interpreter, "internal/bench/python/contender.py", style, "--folder", b.scratch, "--brokers", b.site.broker.Addr(),
				"--topic", t.input.topic, "--group", t.prefix, "--output-prefix", t.prefix, "--partitions", strings.Join(partitions, ","),
			}, flags...))
		}
		return commands
	}}
}

func (b *bench) usualSettings() []contender {
	return []contender{b.python("usual", 1, "--posts=1"), b.python("usual", 1, "--posts=8"), b.python("usual", 1, "--posts=32")}
}

func (b *bench) tunedSettings() []contender {
	cores := runtime.GOMAXPROCS(0)
	return []contender{
		b.python("tuned", cores, "--tokens=128"),
		b.python("tuned", cores, "--tokens=256"),
		b.python("tuned", cores, "--tokens=512"),
		b.python("tuned", 1, "--tokens=512", fmt.Sprint("--threads=", cores)),
		b.python("tuned", cores, "--tokens=256", "--graph=all-fusions.onnx"),
	}
}

// input is a workload's first records, in a topic and in a file.
type input struct {
	workload
	topic, file string
	records     int
}

// trial is a contender at work, with output topics of its own.
type trial struct {
	// ctx ends, with the cause, if a process fails.
	ctx            context.Context
	input          input
	prefix, listen string
	pids           []int
	// done counts the posts that have been answered.
	done func() (int, error)
	stop func()
}

func (b *bench) start(ctx context.Context, c contender, in input) (*trial, error) {
	prefix, remove, err := b.site.create(ctx, ".techniques", ".spans", ".discourse", ".plausibility", ".skipped", ".dead")
	if err != nil {
		return nil, err
	}
	t := &trial{input: in, prefix: prefix}
	if t.listen, err = freeAddress(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	var printed lineCounter
	t.ctx, t.stop = ctx, func() { cancel(nil); running.Wait(); remove() }
	t.done = func() (int, error) {
		if c.prints {
			return int(printed.lines.Load()) / 2, context.Cause(ctx)
		}
		count, err := b.site.count(ctx, prefix+".spans")
		return count, errors.Join(context.Cause(ctx), err)
	}
	commands := c.commands(t)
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
		t.pids = append(t.pids, cmd.Process.Pid)
		running.Go(func() {
			if err := cmd.Wait(); err != nil {
				cancel(fmt.Errorf("%s: %w\n%s", c.name, err, &log))
			}
		})
	}
	return t, nil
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

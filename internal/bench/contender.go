package main

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const noScreen = "--screen=false"

// contender is a way to score a topic.
type contender struct {
	name string
	// settings are those that a baseline is tuned by.
	settings string
	// commands gives a command line for each process of a trial.
	commands func(*trial) [][]string
	// burst, if set, is the number of posts whose answers a process publishes together.
	burst int
	// prints says that it writes results to standard output, and not to Kafka.
	prints bool
	// drains says that it has metrics, and finishes the posts in flight when it is stopped.
	drains bool
}

// suasion runs one of a release's commands on techniques and spans, with the cache off.
// Flags can add tasks, and replace the other settings.
func (b *bench) suasion(r release, command string, flags ...string) contender {
	return contender{name: "Suasion", prints: command == "score", drains: command == "run", commands: func(t *trial) [][]string {
		kafka := []string{"--brokers", b.site.broker.Addr(), "--topic", t.input.topic, "--output-prefix", t.prefix}
		own := map[string][]string{
			"run":    append(kafka, "--group", t.prefix, "--listen", t.listen),
			"replay": slices.Concat(kafka, []string{"--from=earliest", "--to=latest"}),
			"serve":  {"--listen", t.listen},
		}[command]
		return [][]string{slices.Concat([]string{r.program, command, "--models", r.models, "--tasks=techniques,spans", "--cache-posts=0"}, own, flags)}
	}}
}

func (c contender) named(name string) contender {
	c.name = name
	return c
}

// withAndWithoutScreen gives today's service on some models, both ways.
func (b *bench) withAndWithoutScreen(models string) (on, off contender) {
	r := release{b.today.program, models}
	return b.suasion(r, "run"), b.suasion(r, "run", noScreen).named("Suasion, screen off")
}

// earlierRelease gives the earlier release's service on some models, or nothing if none was named.
func (b *bench) earlierRelease(models string) []contender {
	if b.earlier.program == "" {
		return nil
	}
	return []contender{b.suasion(release{b.earlier.program, models}, "run").named("earlier release")}
}

// baseline shares the partitions among some Python processes, which each take this many posts at once.
func (b *bench) baseline(name, engine string, processes, posts int, flags ...string) contender {
	flags = append([]string{fmt.Sprint("--posts=", posts)}, flags...)
	settings := fmt.Sprintf("%d × `%s`", processes, strings.Join(flags, " "))
	return contender{name: name, settings: settings, burst: posts, commands: func(t *trial) (commands [][]string) {
		for process := range processes {
			var partitions []string
			for partition := process; partition < b.site.partitions; partition += processes {
				partitions = append(partitions, strconv.Itoa(partition))
			}
			commands = append(commands, append([]string{
				interpreter, filepath.Join("internal", "bench", "python", "contender.py"), engine, "--folder", b.scratch, "--brokers", b.site.broker.Addr(),
				"--topic", t.input.topic, "--group", t.prefix, "--output-prefix", t.prefix, "--partitions", strings.Join(partitions, ","),
			}, flags...))
		}
		return commands
	}}
}

func (b *bench) pyTorchSettings() []contender {
	with := func(posts int) contender { return b.baseline("PyTorch baseline", "pytorch", 1, posts) }
	return []contender{with(1), with(8), with(32)}
}

func (b *bench) onnxRuntimeSettings() []contender {
	cores := runtime.GOMAXPROCS(0)
	with := func(processes int, flags ...string) contender {
		return b.baseline("ONNX Runtime baseline", "onnxruntime", processes, 512, flags...)
	}
	return []contender{
		with(cores, "--tokens=128"),
		with(cores, "--tokens=256"),
		with(cores, "--tokens=512"),
		with(1, "--tokens=512", fmt.Sprint("--threads=", cores)),
		with(cores, "--tokens=256", "--graph=all-fusions.onnx"),
	}
}

// Command bench measures Suasion topic to topic, against what a team would write in Python,
// against an earlier release and against its own graphs alone. "make bench" runs it from the
// checkout's root, and it prints Markdown. docs/performance.md describes it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/suasion/suasion/internal/model/onnx"
)

const interpreter = ".venv/bin/python"

// release is a build of Suasion, and the starter models that came with it.
type release struct{ program, models string }

type bench struct {
	today, earlier  release
	full, plot      string
	rounds, backlog int
	window, soak    time.Duration

	scratch                  string
	site                     *site
	corpus                   corpus
	everyday, heated, essays input
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	b := &bench{}
	flag.StringVar(&b.today.program, "program", "bin/suasion", "the program to measure")
	flag.StringVar(&b.today.models, "models", "models/starter", "the starter models")
	flag.StringVar(&b.full, "full", "models/full", "the full models, for the part named full")
	flag.StringVar(&b.plot, "plot", "latency.svg", "where to draw latency against load")
	flag.IntVar(&b.rounds, "rounds", 3, "runs of each measure")
	flag.IntVar(&b.backlog, "backlog", 5000, "posts in a backlog, for each core and each second of the window")
	flag.DurationVar(&b.window, "window", 4*time.Second, "time that a rate or a latency is measured for")
	flag.DurationVar(&b.soak, "soak", 30*time.Second, "length of the part named memory")
	earlier := flag.String("earlier", "", "an earlier release to compare with: a folder with bin/suasion and models/starter")
	data := flag.String("data", "", "folder with posts.benchmark.jsonl and essays.dev.jsonl (default: built-in texts)")
	names := flag.String("parts", "compare,stub,memory,variants,serve", "any of compare, stub, full, memory, variants and serve, in order")
	flag.Parse()

	if b.rounds < 1 || b.backlog < 1 || b.window < time.Second {
		return errors.New("it needs a round, a backlog, and a window of at least a second")
	}
	if *earlier != "" {
		b.earlier = release{filepath.Join(*earlier, "bin", "suasion"), filepath.Join(*earlier, "models", "starter")}
		if _, err := exec.LookPath(b.earlier.program); err != nil {
			return err
		}
	}
	parts := map[string]func(context.Context) error{
		"compare": b.compare, "stub": b.stub, "full": b.fullSet, "memory": b.memory, "variants": b.variants, "serve": b.serve,
	}
	for name := range strings.SplitSeq(*names, ",") {
		if parts[name] == nil {
			return fmt.Errorf("there is no part named %q", name)
		}
	}

	started := time.Now()
	if b.scratch, err = os.MkdirTemp("", "suasion-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if b.site, err = openSite(2 * runtime.GOMAXPROCS(0)); err != nil {
		return err
	}
	defer b.site.close()
	if err := b.prepare(ctx, *data); err != nil {
		return err
	}
	fmt.Printf("%d cores; medians of %d runs of %s, with their range.\n", runtime.GOMAXPROCS(0), b.rounds, b.window)
	// A part that fails costs the run none of the others.
	for name := range strings.SplitSeq(*names, ",") {
		if err = errors.Join(err, parts[name](ctx)); ctx.Err() != nil {
			break
		}
		fmt.Fprintf(os.Stderr, "%s ended, %s after the start\n", name, time.Since(started).Round(time.Second))
	}
	return err
}

func (b *bench) prepare(ctx context.Context, data string) (err error) {
	if err := onnx.Load(filepath.Join(".native", "lib", onnx.LibraryName())); err != nil {
		return err
	}
	if data != "" {
		b.corpus, err = realCorpus(data)
	} else {
		b.corpus, err = builtInCorpus()
	}
	if err == nil {
		b.everyday, err = b.site.load(ctx, b.corpus.everydayPosts(), b.perWindow(b.backlog))
	}
	if err == nil {
		b.heated, err = b.site.load(ctx, b.corpus.heatedPosts(), b.perWindow(b.backlog))
	}
	if err == nil {
		b.essays, err = b.site.load(ctx, b.corpus.withEssays(), b.perWindow(b.backlog))
	}
	return err
}

// perWindow gives the posts that all the cores get through in a trial, at this rate for each.
func (b *bench) perWindow(rate int) int {
	return int(float64(rate*runtime.GOMAXPROCS(0)) * (warmUp(b.window) + b.window).Seconds())
}

// derive runs one of the scripts that make something of the starter, in the scratch folder.
func (b *bench) derive(ctx context.Context, script string) error {
	cmd := exec.CommandContext(ctx, interpreter, filepath.Join("internal", "bench", "python", script), filepath.Join(b.today.models, "techniques"), b.scratch)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, output)
	}
	return nil
}

// Command bench measures Suasion topic to topic, against what a team would write
// in Python and against its own graphs alone. "make bench" runs it from the
// checkout's root, and it prints Markdown. docs/performance.md describes it.
package main

import (
	"bytes"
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

type bench struct {
	program, interpreter, models, full, plot string
	rounds                                   int
	window, soak                             time.Duration

	scratch       string
	site          *site
	corpus        corpus
	short, essays input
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
	b := &bench{interpreter: ".venv/bin/python"}
	flag.StringVar(&b.program, "program", "bin/suasion", "the program to measure")
	flag.StringVar(&b.models, "models", "models/starter", "the starter models")
	flag.StringVar(&b.full, "full", "models/full", "the full models, for the part named ensemble")
	flag.StringVar(&b.plot, "plot", "latency.svg", "where to draw latency against load")
	flag.IntVar(&b.rounds, "rounds", 3, "runs of each measure")
	flag.DurationVar(&b.window, "window", 10*time.Second, "time that a rate is measured for; latency takes half")
	flag.DurationVar(&b.soak, "soak", 20*time.Minute, "length of the part named memory")
	data := flag.String("data", "", `folder of "suasion import" to take real texts from (default: built-in ones)`)
	names := flag.String("parts", "compare,variants,serve", "any of compare, variants, serve, ensemble and memory")
	records := flag.Int("records", 100_000*runtime.GOMAXPROCS(0), "records in the backlog")
	flag.Parse()

	known := map[string]func(context.Context) error{"compare": b.compare, "variants": b.variants, "serve": b.serve, "ensemble": b.ensemble, "memory": b.memory}
	var parts []func(context.Context) error
	for name := range strings.SplitSeq(*names, ",") {
		if parts = append(parts, known[name]); known[name] == nil {
			return fmt.Errorf("there is no part named %q", name)
		}
	}

	if b.scratch, err = os.MkdirTemp("", "suasion-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if b.site, err = openSite(2 * runtime.GOMAXPROCS(0)); err != nil {
		return err
	}
	defer b.site.close()
	if err := b.prepare(ctx, *data, *records); err != nil {
		return err
	}
	fmt.Printf("%d cores; medians of %d runs, with their range.\n", runtime.GOMAXPROCS(0), b.rounds)
	for _, part := range parts {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) prepare(ctx context.Context, data string, records int) (err error) {
	if err := onnx.Load(filepath.Join(".native", "lib", onnx.LibraryName())); err != nil {
		return err
	}
	prepare := exec.CommandContext(ctx, b.interpreter, "internal/bench/python/prepare.py", filepath.Join(b.models, "techniques"), b.scratch)
	if output, err := prepare.CombinedOutput(); err != nil {
		return fmt.Errorf("preparing the other contenders: %w\n%s", err, output)
	}
	if data != "" {
		b.corpus, err = importedCorpus(data)
	} else {
		b.corpus, err = builtInCorpus()
	}
	if err == nil {
		b.short, err = b.prepareInput(ctx, b.corpus.short(), records)
	}
	if err == nil {
		b.essays, err = b.prepareInput(ctx, b.corpus.withEssays(), records/4)
	}
	return err
}

func (b *bench) prepareInput(ctx context.Context, w workload, records int) (input, error) {
	topic, _, err := b.site.create(ctx, "")
	if err != nil {
		return input{}, err
	}
	var lines bytes.Buffer
	for i := range records {
		lines.Write(append(w.record(i), '\n'))
	}
	in := input{w, topic, filepath.Join(b.scratch, topic+".jsonl"), records}
	return in, errors.Join(os.WriteFile(in.file, lines.Bytes(), 0o600), b.site.fill(ctx, topic, w, 0, records))
}

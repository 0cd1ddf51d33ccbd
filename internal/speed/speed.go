// Package speed is `suasion bench`. It checks one machine's answers, and measures its pipeline with no Kafka.
package speed

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline"
)

// posts is a sample of the model-written posts in trainer/posts/written, of which 15% are loaded.
//
//go:embed posts.txt
var posts string

// Posts gives the texts that come with the program.
func Posts() []string { return strings.Split(strings.TrimSpace(posts), "\n") }

// Trial is one run of the benchmark.
type Trial struct {
	// Options has the models and the device, and Engine is the same for use without the pipeline.
	Options pipeline.Options
	Engine  inference.Config
	// Texts are used in turn, again and again.
	Texts []string
	// Duration is shared by the four measurements. Loading the models comes on top.
	Duration time.Duration
}

// Run prints each figure when it has it. It stops at answers that differ from the CPU's.
func (t Trial) Run(ctx context.Context, out io.Writer) error {
	t.Options.Input = pipeline.Input{MaxRecordBytes: t.Options.Input.MaxRecordBytes, MaxTextBytes: t.Options.Input.MaxTextBytes}
	t.Options.CachePosts = 0
	say := func(name, format string, values ...any) {
		_, _ = fmt.Fprintf(out, "%-16s%s\n", name, fmt.Sprintf(format, values...))
	}
	window, seen := t.Duration/4, &counts{settled: map[string]map[int]int{}}
	t.Options.Observer = seen

	var rate float64
	var posts int
	err := withPipeline(t.Options, func(p *pipeline.Pipeline) (err error) {
		say("device", "%s, %d workers, batches of up to %d tokens", t.device(), t.Engine.Workers, t.Engine.Batch.Tokens)
		for _, each := range p.Tasks() {
			say("model", "%s for %s", each.Model, each.Name)
		}
		if err := t.check(ctx, p, window, say); err != nil {
			return err
		}

		if posts, rate, err = t.throughput(ctx, p, window, seen); err != nil {
			return err
		}
		say("posts a second", "%.1f, over a backlog of %d", rate, posts)
		say("padding", "%.1f%% of the tokens computed", 100*seen.padding())
		for _, tiers := range seen.tiers() {
			say("settled", "%s", tiers)
		}

		waits, err := t.feed(ctx, p, max(1, int(window.Seconds()*rate/2)), time.Duration(2*float64(time.Second)/rate))
		if err != nil {
			return err
		}
		slices.Sort(waits)
		say("latency", "p99 %.1f ms and median %.1f ms, over %d posts at half that rate", 1000*percentile(waits, 99).Seconds(), 1000*percentile(waits, 50).Seconds(), len(waits))
		return nil
	})
	if err != nil {
		return err
	}

	// These are the texts that the backlog had, so scoring them once more takes no longer than it did.
	texts := t.Texts[:min(posts, len(t.Texts))]
	ceiling, err := inference.MeasureCeiling(ctx, t.Engine, task.Options{LongTextWords: t.Options.LongTextWords}, texts, window/2)
	if err == nil {
		say("ceiling", "%.1f posts a second for the graphs alone; the pipeline reaches %.0f%% of it", ceiling, 100*rate/ceiling)
	}
	return err
}

func (t Trial) device() string {
	if gpus := t.Engine.Devices.GPUs; len(gpus) > 0 {
		return "cuda " + strings.Trim(fmt.Sprint(gpus), "[]")
	}
	return "cpu"
}

func withPipeline(options pipeline.Options, use func(*pipeline.Pipeline) error) error {
	p, err := pipeline.Open(options)
	if err != nil {
		return err
	}
	return errors.Join(use(p), p.Close())
}

// percentile takes the nearest rank in sorted values.
func percentile[T any](sorted []T, percent int) T { return sorted[(len(sorted)*percent+99)/100-1] }

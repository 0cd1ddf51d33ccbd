package speed

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/pipeline"
)

// mostChecked is enough posts for a share to be right within about a hundredth.
const mostChecked = 1000

// rounding allows for float16. A post near a threshold or a screen's cut may fall on either side of it.
var rounding = Bounds{ScoreDifference: 0.02, SameLabels: 0.95, SameSpans: 0.85}

// check compares the device's answers, in batches, with those of the same files on the CPU, one sequence at a time.
func (t Trial) check(ctx context.Context, device *pipeline.Pipeline, window time.Duration, say func(name, format string, values ...any)) error {
	bundles, err := bundle.OpenSet(t.Engine.Models...)
	if err != nil {
		return err
	}
	hasScreen := func(b *bundle.Bundle) bool { return len(b.Screens()) > 0 }
	screened := !t.Options.NoScreen && slices.ContainsFunc(slices.Collect(maps.Values(bundles)), hasScreen)
	if screened {
		window /= 2
	}
	compare := func(p *pipeline.Pipeline, name string) error {
		agreement, err := t.compareWithCPU(ctx, p, window)
		if err != nil {
			return err
		}
		if say(name, "%s", agreement); !agreement.IsWithin(rounding) {
			return errors.New("the answers differ from the CPU's by more than rounding explains, so do not serve from this device")
		}
		return nil
	}
	if err := compare(device, "against the CPU"); err != nil || !screened {
		return err
	}
	// So few posts may pass the screens that a wrong last tier would stay within the bounds.
	t.Options.NoScreen = true
	return withPipeline(t.Options, func(p *pipeline.Pipeline) error { return compare(p, "with no screen") })
}

// compareWithCPU takes as many texts as the CPU gets through in the window.
func (t Trial) compareWithCPU(ctx context.Context, device *pipeline.Pipeline, window time.Duration) (a Agreement, err error) {
	reference := t.Options
	reference.Models, reference.Runtime = t.Engine.Models, pipeline.Runtime{Library: t.Engine.Library, BatchTokens: 1}
	var want []pipeline.Result
	texts := t.Texts[:min(len(t.Texts), mostChecked)]
	err = withPipeline(reference, func(cpu *pipeline.Pipeline) error {
		started := time.Now()
		for some := range slices.Chunk(texts, 4*runtime.GOMAXPROCS(0)) {
			results, err := scoreAtOnce(ctx, cpu, some)
			if want = append(want, results...); err != nil || time.Since(started) > window/2 {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return a, err
	}
	got, err := scoreAtOnce(ctx, device, texts[:len(want)])
	for i := range got {
		a.Add(want[i].Answers, got[i].Answers)
	}
	return a, err
}

func scoreAtOnce(ctx context.Context, p *pipeline.Pipeline, texts []string) ([]pipeline.Result, error) {
	results := make([]pipeline.Result, len(texts))
	group, ctx := errgroup.WithContext(ctx)
	for i, text := range texts {
		group.Go(func() (err error) {
			results[i], err = p.Score(ctx, text)
			return err
		})
	}
	return results, group.Wait()
}

package main

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/pipeline/ensemble"
	"github.com/suasion/suasion/pipeline/model"
	"github.com/suasion/suasion/pipeline/model/bundle"
	"github.com/suasion/suasion/pipeline/text"
)

// ceilingOf measures the graphs for techniques and spans on ready-made batches of
// a workload's first posts. Members run one after another, so for an ensemble it
// is the rate that their separate ceilings imply.
func ceilingOf(models string, w workload, posts int) measure {
	return func(context.Context) (float64, error) {
		set, err := bundle.OpenSet(models)
		if err != nil {
			return 0, err
		}
		var spent time.Duration
		for _, b := range slices.Compact([]*bundle.Bundle{set[bundle.Techniques], set[bundle.Spans]}) {
			m, err := model.Open(b, model.Devices{})
			if err != nil {
				return 0, err
			}
			took, err := timeMembers(m, w, posts)
			if err = errors.Join(err, m.Close()); err != nil {
				return 0, err
			}
			spent += took
		}
		return float64(posts) / spent.Seconds(), nil
	}
}

func timeMembers(m *model.Model, w workload, posts int) (spent time.Duration, _ error) {
	rows := map[*model.Member]map[int][]model.Row{}
	for _, member := range m.Members {
		rows[member] = map[int][]model.Row{}
	}
	for i := range posts {
		encoding, err := ensemble.EncodeText(m, text.Normalize(w.text(i)))
		if err != nil {
			return 0, err
		}
		for _, piece := range encoding.Pieces {
			width := len(piece.Row.IDs)
			rows[piece.Member][width] = append(rows[piece.Member][width], piece.Row)
		}
	}

	settings := config.Defaults()
	policy := settings.Batching()
	for member, byWidth := range rows {
		var workers errgroup.Group
		workers.SetLimit(settings.WorkersPerDevice())
		runtime.GC()
		started := time.Now()
		for width, all := range byWidth {
			for batch := range slices.Chunk(all, max(1, policy.Tokens/width)) {
				workers.Go(func() error {
					_, err := member.Run(0, batch, policy.Shape(len(batch), width))
					return err
				})
			}
		}
		if err := workers.Wait(); err != nil {
			return 0, err
		}
		spent += time.Since(started)
	}
	return spent, nil
}

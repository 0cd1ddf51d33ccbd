package main

import (
	"context"
	"errors"
	"maps"
	"math"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/text"
)

// ceilingPosts is about as many as a trial gets through, and enough to fill batches of every common width.
const ceilingPosts = 8000

// ceilingOf measures the graphs for techniques and spans on ready-made batches of
// a workload's first posts. Members run one after another, so for an ensemble it
// is the rate that their separate ceilings imply. One batch in stride is run.
func ceilingOf(models string, w workload, stride int) measure {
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
			took, err := timeMembers(m, w, stride)
			if err = errors.Join(err, m.Close()); err != nil {
				return 0, err
			}
			spent += took
		}
		return ceilingPosts / spent.Seconds(), nil
	}
}

func timeMembers(m *model.Model, w workload, stride int) (spent time.Duration, _ error) {
	sequences := map[*model.Member]map[int][]model.Sequence{}
	for _, member := range m.Members {
		sequences[member] = map[int][]model.Sequence{}
	}
	for i := range ceilingPosts {
		encoding, err := ensemble.EncodeText(m, text.Normalize(w.text(i)), math.MaxInt)
		if err != nil {
			return 0, err
		}
		for _, piece := range encoding.Pieces {
			width := len(piece.Sequence.IDs)
			sequences[piece.Member][width] = append(sequences[piece.Member][width], piece.Sequence)
		}
	}

	var defaults inference.Runtime
	policy := defaults.Batching()
	for member, byWidth := range sequences {
		var batches [][]model.Sequence
		for _, width := range slices.Sorted(maps.Keys(byWidth)) {
			batches = slices.AppendSeq(batches, slices.Chunk(byWidth[width], max(1, policy.Tokens/width)))
		}
		var workers errgroup.Group
		workers.SetLimit(defaults.WorkersPerDevice())
		runtime.GC()
		started, allTokens, runTokens := time.Now(), 0, 0
		for i, batch := range batches {
			shape := policy.Shape(len(batch), len(batch[0].IDs))
			if allTokens += shape.Sequences * shape.Width; i%stride == stride/2 {
				runTokens += shape.Sequences * shape.Width
				workers.Go(func() error {
					_, err := member.Run(0, batch, shape)
					return err
				})
			}
		}
		if err := workers.Wait(); err != nil {
			return 0, err
		}
		spent += time.Since(started) * time.Duration(allTokens) / time.Duration(runTokens)
	}
	return spent, nil
}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/speed"
	"github.com/suasion/suasion/pipeline"
)

// agreementPosts is enough for a 95th percentile, and takes PyTorch some seconds.
const agreementPosts = 600

// agreementBounds are what rounding alone can explain, by contender. The stock quantiser
// has one scale for a whole batch, which moves some scores by a tenth.
var agreementBounds = map[int]speed.Bounds{
	screenOff:   {SameLabels: 0.9, ScoreDifference: 0.1, SameSpans: 0.75},
	onnxRuntime: {SameLabels: 0.9, ScoreDifference: 0.15, SameSpans: 0.6},
}

// agreement fails if the contenders do different work. Each int8 graph is set against
// PyTorch's float32, since the difference between the two would hold the errors of both.
func (b *bench) agreement(ctx context.Context, contenders []contender) error {
	in, err := b.site.load(ctx, b.corpus.mixed(), agreementPosts)
	if err != nil {
		return err
	}
	found := make([]answers, len(contenders))
	for _, i := range []int{screenOff, onnxRuntime, pyTorch} {
		found[i] = answers{}
		if err := b.complete(ctx, contenders[i], in, b.keep(found[i])); err != nil {
			return err
		}
	}
	table(fmt.Sprintf("Agreement with float32 on %d posts of all workloads", agreementPosts), "contender", "found", "bounds")
	for _, i := range []int{screenOff, onnxRuntime} {
		got, bounds := found[i].against(found[pyTorch]), agreementBounds[i]
		row(contenders[i].name, got.String(), fmt.Sprintf("%s, %g and %s", percent(bounds.SameLabels), bounds.ScoreDifference, percent(bounds.SameSpans)))
		if !got.IsWithin(bounds) {
			err = errors.Join(err, fmt.Errorf("%s disagrees with float32", contenders[i].name))
		}
	}
	return err
}

// answers holds a contender's, by the post's id. A post's two messages fill one Answer.
type answers map[string]*pipeline.Answer

// keep reads a trial's answers to all of its input.
func (b *bench) keep(into answers) inspector {
	return func(t *trial) error {
		ctx, cancel := context.WithTimeout(t.ctx, longestWait)
		defer cancel()
		for _, topic := range []string{t.prefix + ".spans", t.prefix + ".techniques"} {
			left := t.input.records
			var bad error
			err := b.site.follow(ctx, topic, func(r *kgo.Record) bool {
				if into[string(r.Key)] == nil {
					into[string(r.Key)] = &pipeline.Answer{}
				}
				bad, left = json.Unmarshal(r.Value, into[string(r.Key)]), left-1
				return bad == nil && left > 0
			})
			if err != nil || bad != nil {
				return errors.Join(err, bad)
			}
		}
		return nil
	}
}

// against needs answers to the same posts.
func (a answers) against(reference answers) (agreement speed.Agreement) {
	for id, own := range a {
		agreement.Add(map[string]pipeline.Answer{"": *own}, map[string]pipeline.Answer{"": *reference[id]})
	}
	return agreement
}

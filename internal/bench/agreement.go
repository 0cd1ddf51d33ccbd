package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/task"
)

// agreementPosts is enough for a 95th percentile, and takes PyTorch some seconds.
const agreementPosts = 600

// likeness says how near an int8 graph's answers are to those of float32.
type likeness struct{ sameLabels, scoreDifference, sameSpans float64 }

// leastLikeness is what rounding alone can explain, by contender. The stock quantiser
// has one scale for a whole batch, which moves some scores by a tenth.
var leastLikeness = map[int]likeness{screenOff: {0.9, 0.1, 0.75}, onnxRuntime: {0.9, 0.15, 0.6}}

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
	table(fmt.Sprintf("Agreement with float32 on %d posts of all workloads, with the bounds", agreementPosts),
		"contender", "posts with the same labels", "score difference that 95% stay within", "spans that are the same")
	for _, i := range []int{screenOff, onnxRuntime} {
		got, bound := found[i].likenessTo(found[pyTorch]), leastLikeness[i]
		row(contenders[i].name,
			fmt.Sprintf("%s (%s)", percent(got.sameLabels), percent(bound.sameLabels)),
			fmt.Sprintf("%.3f (%g)", got.scoreDifference, bound.scoreDifference),
			fmt.Sprintf("%s (%s)", percent(got.sameSpans), percent(bound.sameSpans)))
		if got.sameLabels < bound.sameLabels || got.scoreDifference > bound.scoreDifference || got.sameSpans < bound.sameSpans {
			err = errors.Join(err, fmt.Errorf("%s disagrees with float32", contenders[i].name))
		}
	}
	return err
}

type answer struct {
	task.LabelsAnswer
	task.SpansAnswer
}

// answers holds a contender's, by the post's id.
type answers map[string]*answer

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
					into[string(r.Key)] = &answer{}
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

// likenessTo needs answers to the same posts. If neither has a span, no span is the same.
func (a answers) likenessTo(reference answers) likeness {
	var sameLabels, spans, sharedSpans float64
	var differences []float64
	for id, x := range a {
		y := reference[id]
		if slices.Equal(x.Labels, y.Labels) {
			sameLabels++
		}
		largest := 0.0
		for label, score := range x.Scores {
			largest = max(largest, math.Abs(score-y.Scores[label]))
		}
		differences = append(differences, largest)
		spans += float64(len(x.Spans) + len(y.Spans))
		for _, span := range x.Spans {
			if slices.ContainsFunc(y.Spans, func(s task.Span) bool { return s.Label == span.Label && s.Start == span.Start && s.End == span.End }) {
				sharedSpans += 2
			}
		}
	}
	slices.Sort(differences)
	return likeness{sameLabels / float64(len(a)), differences[len(differences)*95/100], sharedSpans / max(1, spans)}
}

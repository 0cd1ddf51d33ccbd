package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/task"
)

// bounds say how far another contender's rounding may take it from Suasion.
type bounds struct{ scoreDifference, sameLabels, sameSpans float64 }

// The stock quantiser has one scale for a whole batch, which moves some scores by a tenth.
var boundsOf = map[string]bounds{"usual": {0.1, 0.9, 0.75}, "tuned": {0.15, 0.9, 0.6}}

type answer struct {
	task.LabelsAnswer
	task.SpansAnswer
}

// answers holds a contender's, by the post's id.
type answers map[string]*answer

// keep gives an inspector that reads what a trial has published so far.
func (b *bench) keep(into answers) func(*trial) error {
	return func(t *trial) error {
		clear(into)
		for _, topic := range []string{t.prefix + ".spans", t.prefix + ".techniques"} {
			left, err := b.site.count(t.ctx, topic)
			if err != nil {
				return err
			}
			var bad error
			err = b.site.follow(t.ctx, topic, func(r *kgo.Record) bool {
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

// agreement compares the posts that both answered in full, and fails if the contenders do different work.
func agreement(ours, theirs answers, allowed bounds) (string, error) {
	var posts, sameLabels, spans, sharedSpans float64
	var differences []float64
	for id, x := range ours {
		y := theirs[id]
		if y == nil || x.Scores == nil || y.Scores == nil || x.Spans == nil || y.Spans == nil {
			continue
		}
		posts++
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
	if spans == 0 {
		return "", errors.New("the contenders have no post with a span in common")
	}
	slices.Sort(differences)
	difference := differences[len(differences)*95/100]
	summary := fmt.Sprintf("%.1f%% of %.0f posts have the same labels, 95%% have no score off by over %.3f, and %.1f%% of spans are the same",
		100*sameLabels/posts, posts, difference, 100*sharedSpans/spans)
	if difference > allowed.scoreDifference || sameLabels/posts < allowed.sameLabels || sharedSpans/spans < allowed.sameSpans {
		return "", fmt.Errorf("the contenders disagree: %s", summary)
	}
	return summary, nil
}

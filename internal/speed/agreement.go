package speed

import (
	"fmt"
	"math"
	"slices"

	"github.com/suasion/suasion/pipeline"
)

// Agreement compares two sets of answers, post by post. The zero value is ready for Add.
type Agreement struct {
	sameLabels, spans, sameSpans int
	// differences has each post's largest in any score.
	differences []float64
}

// Bounds say how far apart two sets of answers may be.
type Bounds struct {
	// ScoreDifference must hold for 95% of the posts. The others are least shares.
	ScoreDifference, SameLabels, SameSpans float64
}

// Add takes both sides' answers for one post, by task.
func (a *Agreement) Add(ours, theirs map[string]pipeline.Answer) {
	same, largest := len(ours) == len(theirs), 0.0
	for task, x := range ours {
		y := theirs[task]
		same = same && slices.Equal(x.Labels, y.Labels) && x.Label == y.Label
		largest = max(largest, largestDifference(x.Scores, y.Scores), largestDifference(x.Probabilities, y.Probabilities))
		a.spans += len(x.Spans) + len(y.Spans)
		for _, span := range x.Spans {
			if slices.ContainsFunc(y.Spans, func(s pipeline.Span) bool { return s.Label == span.Label && s.Start == span.Start && s.End == span.End }) {
				a.sameSpans += 2
			}
		}
	}
	if a.differences = append(a.differences, largest); same {
		a.sameLabels++
	}
}

func largestDifference(ours, theirs map[string]float64) (largest float64) {
	for label, score := range ours {
		largest = max(largest, math.Abs(score-theirs[label]))
	}
	return largest
}

func (a Agreement) scoreDifference() float64 {
	return percentile(slices.Sorted(slices.Values(a.differences)), 95)
}

// IsWithin needs at least one post.
func (a Agreement) IsWithin(b Bounds) bool {
	return a.scoreDifference() <= b.ScoreDifference &&
		float64(a.sameLabels) >= b.SameLabels*float64(len(a.differences)) && float64(a.sameSpans) >= b.SameSpans*float64(a.spans)
}

func (a Agreement) String() string {
	posts, spans := len(a.differences), "neither has a span"
	if a.spans > 0 {
		spans = fmt.Sprintf("%.1f%% of spans are the same", 100*float64(a.sameSpans)/float64(a.spans))
	}
	return fmt.Sprintf("%.1f%% of %d posts have the same labels, 95%% have no score off by over %.3f, and %s",
		100*float64(a.sameLabels)/float64(posts), posts, a.scoreDifference(), spans)
}

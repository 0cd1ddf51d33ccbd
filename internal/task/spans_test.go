package task_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/proptest"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
)

// proposal is a span of Smears that its first word proposes.
type proposal struct {
	start, end int
	score      float64
}

func proposing(t *text.Text, proposals []proposal) [][]float32 {
	words := make([][]float32, len(t.Words))
	for _, p := range proposals {
		words[p.start] = []float32{-20, 0, 0, float32(bundle.Logit(p.score)), -20, float32(math.Log(float64(p.end - p.start)))}
	}
	return words
}

// smears gives the spans of a text whose sentence groups score so for that label.
func smears(t *text.Text, groups []float32, spans ensemble.Prediction) []task.Span {
	techniques := ensemble.Prediction{}
	for _, score := range groups {
		techniques.Vectors = append(techniques.Vectors, []float32{0, score})
	}
	predictions := task.Predictions{bundle.Techniques: {Prediction: techniques}, bundle.Spans: {Prediction: spans}}
	return spansTask.Answer(&task.Post{Text: t}, predictions, task.Options{OffsetUnit: text.Byte}).(task.SpansAnswer).Spans
}

func texts(spans []task.Span) string {
	var all []string
	for _, span := range spans {
		all = append(all, span.Text)
	}
	return strings.Join(all, "|")
}

const threeGroups = "The mayor steals money. His deputy takes bribes. Their clerk forges votes."

func TestWhichSpansALabelGets(t *testing.T) {
	post := text.Normalize(threeGroups)
	for name, c := range map[string]struct {
		groups    []float32
		proposals []proposal
		want      string
	}{
		"the best of its highest group, however weak": {[]float32{0.6, 0.9, 0}, []proposal{{2, 4, 0.3}, {5, 6, 0.01}, {6, 8, 0.02}}, "takes bribes"},
		"further ones only where it is plausible":     {[]float32{0.3, 0.9, 0.1}, []proposal{{2, 4, 0.6}, {6, 8, 0.6}, {10, 12, 0.9}}, "steals money|takes bribes"},
		"one, if two are trimmed to the same":         {[]float32{0.9, 0, 0}, []proposal{{0, 2, 0.8}, {1, 2, 0.7}}, "mayor"},
		"the next, if the best has no content":        {[]float32{0.9, 0, 0}, []proposal{{0, 1, 0.9}, {2, 3, 0.1}}, "steals"},
		"its group, if nothing is proposed":           {[]float32{0, 0, 0.9}, nil, "Their clerk forges votes"},
		"none, if it is not predicted":                {[]float32{0.4, 0, 0}, []proposal{{2, 4, 0.9}}, ""},
	} {
		words := proposing(post, c.proposals)
		for _, members := range [][][][]float32{nil, {words, words}} {
			if got := texts(smears(post, c.groups, ensemble.Prediction{Vectors: words, Members: members})); got != c.want {
				t.Errorf("%s, fusing %d members: got %q", name, len(members), got)
			}
		}
	}
}

func TestASpanScoresByItsDetectorAndItsGroup(t *testing.T) {
	post := text.Normalize(threeGroups)
	words := proposing(post, []proposal{{2, 4, 0.8}, {6, 8, 0.8}, {10, 12, 0.6}})
	got := smears(post, []float32{0.9, 0.5, 0.5}, ensemble.Prediction{Vectors: words})
	if len(got) != 3 || got[0].Score <= got[1].Score || got[1].Score <= got[2].Score {
		t.Errorf("got %+v", got)
	}
}

func TestEveryPredictedLabelHasSpansThatAreApartAndHoldNoAddress(t *testing.T) {
	word := rapid.SampledFrom([]string{"the", "and", "of", "liar", "Liar.", "is", "it...", "-", "\n", "@bob", "https://example.com", "#WakeUp", "🤡"})
	proptest.Check(t, func(t *rapid.T) {
		post := text.Normalize(strings.Join(rapid.SliceOfN(word, 0, 30).Draw(t, "text"), " "))
		count := len(post.Groups(testBundle.GroupWords))
		groups := rapid.SliceOfN(rapid.Float32Range(0, 1), count, count).Draw(t, "groups")
		vector := rapid.SliceOfN(rapid.Float32Range(-4, 4), 6, 6)
		words := rapid.SliceOfN(vector, len(post.Words), len(post.Words)).Draw(t, "words")

		got := smears(post, groups, ensemble.Prediction{Vectors: words})
		if len(got) == 0 && slices.ContainsFunc(groups, func(score float32) bool { return score >= 0.5 }) {
			t.Fatal("the label has no span")
		}
		for i, span := range got {
			if span.Text == "" || strings.ContainsAny(span.Text, "@/") || i > 0 && span.Start < got[i-1].End {
				t.Fatalf("got %+v", got)
			}
		}
	})
}

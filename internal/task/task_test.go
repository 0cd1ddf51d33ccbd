package task_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
)

var testBundle = &bundle.Bundle{Manifest: bundle.Manifest{GroupWords: 4, Tasks: map[string]*bundle.Head{
	bundle.Techniques: {Labels: []string{"Doubt", "Smears"}, Threshold: 0.5},
	bundle.Spans: {
		Labels: []string{"Doubt", "Smears"}, Threshold: 0.5, Detector: &bundle.Detector{PerLabel: true, TrimPunctuation: true},
		SpanCalibration: &bundle.SpanCalibration{Detector: 1, Label: 0.5},
	},
	bundle.Plausibility: {Labels: []string{"NO", "MAYBE", "YES"}, ClassWeights: []float64{1, 0.25, 1}},
	"severity":          {Spec: bundle.Spec{Kind: bundle.OrdinalKind}, Labels: []string{"mild", "grave"}, ClassWeights: []float64{1, 1}},
}}}

var (
	testTasks = task.NewSet(map[string]*bundle.Bundle{bundle.Techniques: testBundle, bundle.Spans: testBundle, bundle.Plausibility: testBundle, "severity": testBundle})
	spansTask = testTasks.Named(bundle.Spans)
)

func expectAnswer(t *testing.T, tk *task.Task, post *task.Post, unit text.Unit, vectors map[string][][]float32, want any) {
	t.Helper()
	predictions := task.Predictions{}
	for name, v := range vectors {
		predictions[name] = task.Prediction{Prediction: ensemble.Prediction{Vectors: v}}
	}
	if diff := cmp.Diff(want, tk.Answer(post, predictions, task.Options{OffsetUnit: unit})); diff != "" {
		t.Error(diff)
	}
}

func TestSpansNameOnlyPredictedTechniquesAndIndexTheOriginal(t *testing.T) {
	post := &task.Post{Text: text.Normalize("😀 tr\u200baitor, yes")}
	vectors := map[string][][]float32{
		bundle.Techniques: {{0.1, 0.9}},
		bundle.Spans:      {nil, {9, -9, 0, 0, -9, 0}, nil},
	}
	for unit, at := range map[text.Unit][2]int{text.CodePoint: {2, 10}, text.UTF16: {3, 11}, text.Byte: {5, 15}} {
		expectAnswer(t, spansTask, post, unit, vectors, task.SpansAnswer{
			Spans: []task.Span{{Label: "Smears", Start: at[0], End: at[1], Text: "tr\u200baitor", Score: 0.75}},
		})
	}
}

func TestAFillerGetsItsLikeliestClassAfterWeighting(t *testing.T) {
	post, err := task.NewPost("", &task.Clarification{Sentence: "Rinse ___.", Fillers: []string{" it "}})
	if err != nil {
		t.Fatal(err)
	}
	expectAnswer(t, testTasks.Named(bundle.Plausibility), post, text.CodePoint,
		map[string][][]float32{bundle.Plausibility: {{0.125, 0.5, 0.375, 3.5}}},
		task.FillersAnswer{Fillers: []task.Filler{
			{Text: "it", Grade: task.Grade{Label: "YES", Score: 3.5, Probabilities: map[string]float64{"NO": 0.2, "MAYBE": 0.2, "YES": 0.6}}},
		}})
}

func TestATextGetsTheGradeOfItsHighestGroup(t *testing.T) {
	severity := testTasks.Named("severity")
	expectAnswer(t, severity, &task.Post{}, text.CodePoint,
		map[string][][]float32{"severity": {{1, 0, 1}, {0.25, 0.75, 4}, {0.5, 0.5, 3}}},
		task.Grade{Label: "grave", Score: 4, Probabilities: map[string]float64{"mild": 0.25, "grave": 0.75}})
	expectAnswer(t, severity, &task.Post{}, text.CodePoint, nil,
		task.Grade{Label: "mild", Score: 1, Probabilities: map[string]float64{"mild": 1, "grave": 0}})
}

func TestPaddingSpacesDoNotChangeAClarification(t *testing.T) {
	post, err := task.NewPost("", &task.Clarification{
		Title: " Brushes ", Before: "  Soap it.  ", Sentence: " Rinse ______ well. ", After: " ", Fillers: []string{"  the brush "},
	})
	if err != nil {
		t.Fatal(err)
	}
	filling := post.Fillings[0]
	if filling.Heading.Normal != "Brushes" || filling.Passage.Normal != "Soap it. ¶ Rinse the brush well." || filling.Words != (text.Range{Start: 3, End: 5}) {
		t.Errorf("got %q, %q and words %v", filling.Heading.Normal, filling.Passage.Normal, filling.Words)
	}
}

func TestBadClarifications(t *testing.T) {
	for want, c := range map[string]task.Clarification{
		"underscores), and has 0": {Sentence: "No blank.", Fillers: []string{"a"}},
		"underscores), and has 2": {Sentence: "___ and ___", Fillers: []string{"a"}},
		"fillers, and has 0":      {Sentence: "___"},
		"fillers, and has 65":     {Sentence: "___", Fillers: make([]string, 65)},
		"an empty filler":         {Sentence: "___", Fillers: []string{"a", " \u200b"}},
	} {
		if _, err := task.NewPost("", &c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

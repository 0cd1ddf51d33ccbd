package eval_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/eval"
	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/internal/task"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readExamples(t *testing.T, models string, lines ...string) ([]*example.Example, task.Set, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "examples.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return eval.ReadExamples(path, must(task.OpenSet(models)))
}

func newTrial(t *testing.T, models string, lines ...string) *eval.Trial {
	t.Helper()
	return trialOf(t, models, nil, lines...)
}

// trialOf takes the tasks that the examples are labelled for, unless some are given.
func trialOf(t *testing.T, models string, only []string, lines ...string) *eval.Trial {
	t.Helper()
	examples, tasks, err := readExamples(t, models, lines...)
	if err != nil {
		t.Fatal(err)
	}
	if only == nil {
		only = tasks.Names()
	}
	engine := must(inference.Open(must(inference.Runtime{Library: modeltest.Runtime(), Workers: 2}.Config([]string{models}, only)), nil))
	t.Cleanup(func() { _ = engine.Close() })
	return must(eval.NewTrial(t.Context(), engine, examples))
}

func TestEveryBadExampleIsReportedByLine(t *testing.T) {
	cases := [][2]string{
		{`{"text": "a", "labels": ["Dout"]}`, `"Dout" is not one of the techniques labels`},
		{`{"text": "a", "label": ["Doubt"]}`, `not an example (a JSON object): json: unknown field "label"`},
		{`{"text": "a"}`, "it is not labelled for any"},
		{`{"labels": []}`, "it is labelled but has no text"},
		{`{"text": "é", "spans": [{"label": "Doubt", "start": null, "end": 1}]}`, "not an example (a JSON object): a span has no start"},
		{`{"text": "é", "spans": [{"label": "Doubt", "start": 0, "end": 2}]}`, "span 0 to 2 is empty or lies outside the text's 1 code points"},
		{`{"text": "a", "labels": []}{"text": "b", "labels": []}`, "there is more on the line"},
		{"{\"text\": \"caf\xe9\", \"labels\": []}", "the line is not UTF-8"},
		{`{"clarification": {"sentence": "___", "fillers": ["a"]}, "grades": []}`, "there are 0 grades for 1 fillers"},
		{`{"clarification": {"sentence": "___", "fillers": ["a"]}, "grades": [{"label": "NEUTRAL"}]}`, "score 0 is not from 1 to 5"},
		{`{"text": "a", "tasks": {"techniques": {"labels": []}}}`, "techniques has fields of its own"},
		{`{"text": "a", "tasks": {"tone": {"spans": [{"label": "rude", "start": 0, "end": 2}]}}}`, `task "tone": span 0 to 2`},
		{`{"text": "a", "tasks": {"tone": null}}`, "it is not labelled for any"},
	}
	var lines []string
	for _, c := range cases {
		lines = append(lines, c[0])
	}
	_, _, err := readExamples(t, modeltest.Starter(), lines...)
	for i, c := range cases {
		if want := fmt.Sprintf("examples.jsonl:%d: %s", i+1, c[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %s in: %v", want, err)
		}
	}
}

func TestEachSequenceOfALongExampleGetsTheTargetsThatItShows(t *testing.T) {
	dir := filepath.Join(modeltest.CopyStarter(t), "techniques")
	modeltest.EditManifest(t, dir, func(m *bundle.Manifest) {
		m.GroupWords = 3
		m.Tasks["techniques"] = &bundle.Head{Labels: []string{"here", "anywhere", "untold", "absent"}, Threshold: 0.5}
		m.Tasks["spans"].Labels = m.Tasks["techniques"].Labels
	})
	examples, tasks, err := readExamples(t, dir,
		`{"text": "é two three. four\nfive six", "labels": ["here", "anywhere"], "unknown": ["untold"], "spans": [{"label": "here", "start": 17, "end": 26}]}`)
	if err != nil {
		t.Fatal(err)
	}
	m := must(model.OpenTokenizers(must(bundle.Open(dir))))
	defer func() { _ = m.Close() }()
	got := ""
	for _, sequence := range must(eval.Encode(m, tasks, examples[0])) {
		got += fmt.Sprintf("%v %s\n", sequence.Words, must(json.Marshal(sequence.Targets)))
	}
	want := `[-1 0 1 2 2 -1] {"spans":{"spans":[],"unknown":[2]},"techniques":[0,1,-1,0]}
[-1 0 -1 1 2 -1] {"spans":{"spans":[[0,1,3]],"unknown":[2]},"techniques":[1,1,-1,0]}
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestCalibrationFixesAThreshold(t *testing.T) {
	dir := filepath.Join(modeltest.CopyStarter(t), "techniques")
	modeltest.EditManifest(t, dir, func(m *bundle.Manifest) {
		m.Tasks["techniques"] = &bundle.Head{Labels: m.Tasks["techniques"].Labels, Threshold: 0.99999}
	})
	loaded := `{"text": "These corrupt, disgusting clowns are traitors!", "labels": ["Loaded Language", "Name calling/Labeling"]}`
	harmless := `{"text": "The library opens at nine.", "labels": []}`
	lines := []string{loaded, loaded, harmless, harmless}

	before := newTrial(t, dir, lines...).Reports()[0]
	must(newTrial(t, dir, lines...).Calibrate("mine.jsonl"))
	after := newTrial(t, dir, loaded, harmless).Reports()[0]
	if before.Metrics["micro_f1"] != 0 || after.Metrics["micro_f1"] < 0.6 || after.CrossFitted || after.Model == before.Model {
		t.Errorf("before: %+v; after: %+v", before, after)
	}
	if card := string(must(os.ReadFile(filepath.Join(dir, "README.md")))); !strings.Contains(card, "4 examples of mine.jsonl") {
		t.Errorf("the card is stale:\n%s", card)
	}
}

func TestExamplesThatWereCalibratedOnAreScoredOutOfSample(t *testing.T) {
	dir := filepath.Join(modeltest.CopyStarter(t), "plausibility")
	// The halves contradict each other: weights fitted on one get all of the other wrong, and any one setting gets half right.
	var lines []string
	for range 40 {
		for _, label := range []string{"PLAUSIBLE", "IMPLAUSIBLE"} {
			lines = append(lines, `{"clarification": {"sentence": "Dry ___.", "fillers": ["it"]}, "grades": [{"label": "`+label+`", "score": 3}]}`)
		}
	}
	if report := newTrial(t, dir, lines...).Reports()[0]; report.CrossFitted {
		t.Errorf("before calibration: %+v", report)
	}
	calibrated := must(newTrial(t, dir, lines...).Calibrate("mine.jsonl"))[0]
	evaluated := newTrial(t, dir, lines...).Reports()[0]
	for _, report := range []eval.Report{calibrated, evaluated} {
		if !report.CrossFitted || report.Metrics["accuracy"] != 0 || report.Model != evaluated.Model {
			t.Errorf("got %+v", report)
		}
	}
}

func TestSpansCalibratedAloneAreScoredOutOfTheTechniquesSampleToo(t *testing.T) {
	dir := filepath.Join(modeltest.CopyStarter(t), "techniques")
	// The second half, which has no span, asks for a much higher threshold for techniques than the first.
	const text = `{"text": "These corrupt clowns are destroying our country.", `
	spans := text + `"spans": [{"label": "Loaded Language", "start": 25, "end": 35}, {"label": "Flag-waving", "start": 36, "end": 47}]}`
	lines := slices.Repeat([]string{spans, text + `"labels": ["Name calling/Labeling"], "spans": []}`}, 20)

	together := must(newTrial(t, dir, lines...).Calibrate("mine.jsonl"))[1]
	alone := must(trialOf(t, dir, []string{bundle.Spans}, lines...).Calibrate("mine.jsonl"))[0]
	if alone.Metrics["f1"] != together.Metrics["f1"] {
		t.Errorf("alone: %+v; together: %+v", alone, together)
	}
}

func TestOnlyAnOrdinalTaskTakesGrades(t *testing.T) {
	_, _, err := readExamples(t, modeltest.RenamedToy(t), `{"text": "a", "tasks": {"politeness": {"labels": [], "grades": [{"label": "a", "score": 1}]}}}`)
	if err == nil || !strings.Contains(err.Error(), "takes no grades") {
		t.Errorf("got %v", err)
	}
}

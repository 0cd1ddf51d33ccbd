package pipeline_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

const insultAndPraise = "the vile crook and a glorious shining hero"

func scoreOf(t *testing.T, p *pipeline.Pipeline, text string) pipeline.Result {
	t.Helper()
	result, err := p.Score(t.Context(), text)
	kafkatest.Must(t, err)
	return result
}

func TestWhatEachRecordGivesTheFlaggedTopic(t *testing.T) {
	o := toyOptions()
	o.FlagAbove, o.CachePosts = new(0.4), 10
	o.Input.EditHistory, o.Input.Author, o.Input.AccountRemovedWhen = "history", "by", []string{"banned"}
	o.Input.DeletedWhen = []string{"deleted"}
	p := open(t, o)
	for value, want := range map[string]string{
		`{"id": "a", "text": "the vile crook"}`:                           "flag",
		`{"id": "a", "text": "the river town"}`:                           "",
		`{"id": "a", "text": "the river town", "previous_text": "x"}`:     "tombstone",
		`{"id": "a", "text": "", "previous_text": "x"}`:                   "tombstone",
		`{"id": "a", "text": "` + turkish + `", "previous_text": "x"}`:    "tombstone",
		`{"id": "a", "deleted": true}`:                                    "tombstone",
		`{"id": "c", "text": "the vile crook", "history": ["a","b","c"]}`: "flag tombstonea tombstoneb",
		`{"by": "someone", "banned": true}`:                               "",
	} {
		var got []string
		result := stream(t, p, []byte(value))[0]
		for _, m := range result.Messages {
			if m.Task == record.Flagged && m.Value == nil {
				got = append(got, "tombstone"+m.Key)
			} else if m.Task == record.Flagged {
				got = append(got, "flag"+m.Key)
			}
		}
		if strings.Join(got, " ") != want || result.Outcome == record.Failed {
			t.Errorf("%s gave %v %s", value, got, result.Reason)
		}
	}
}

func TestAFlaggedMessageHasEveryAnswerAndFollowsTheSchema(t *testing.T) {
	o := options()
	o.FlagAbove, o.LongTextWords, o.Input.CopyFields = new(0.0), 5, []string{"text"}
	edit, _ := json.Marshal(map[string]string{"text": loaded, "previous_text": strings.Replace(loaded, "disgusting ", "", 1)})
	result := stream(t, open(t, o), edit)[0]

	var fields map[string]json.RawMessage
	var common struct {
		Text     string
		Priority float64
	}
	kafkatest.Must(t, json.Unmarshal(result.Flag(), &fields))
	kafkatest.Must(t, json.Unmarshal(result.Flag(), &common))
	for i, name := range bundle.StandardTasks {
		var own, nested pipeline.Answer
		kafkatest.Must(t, json.Unmarshal(result.Messages[i].Value, &own))
		kafkatest.Must(t, json.Unmarshal(fields[name], &nested))
		if nested.Task = name; name == bundle.Techniques {
			nested.Priority = common.Priority
		}
		if diff := cmp.Diff(own, nested); diff != "" || common.Text != loaded || common.Priority == 0 {
			t.Errorf("%s: %s", result.Flag(), diff)
		}
	}
	for value, valid := range map[string]bool{string(result.Flag()): true, strings.Replace(string(result.Flag()), `"labels"`, `"names"`, 1): false} {
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader([]byte(value)))
		kafkatest.Must(t, err)
		if err := strictSchema(t).Validate(instance); valid != (err == nil) {
			t.Errorf("%s: %v", value, err)
		}
	}
}

func TestAPostAtExactlyThePriorityIsFlagged(t *testing.T) {
	o := toyOptions()
	priority := scoreOf(t, open(t, o), "the vile crook").Priority
	for least, want := range map[float64]bool{priority: true, priority + 1e-6: false} {
		o.FlagAbove = &least
		if got := stream(t, open(t, o), post("the vile crook"))[0].Flag() != nil; got != want {
			t.Errorf("a priority of %v, from %v: flagged is %v", priority, least, got)
		}
	}
}

func TestOverridesGovernSpansAndOutliveAReload(t *testing.T) {
	o := toyOptions()
	o.Models, o.CachePosts = t.TempDir(), 10
	kafkatest.Must(t, os.CopyFS(o.Models, os.DirFS(modeltest.Toy())))
	plain := scoreOf(t, open(t, o), insultAndPraise)
	o.Thresholds, o.Weights = map[string]float64{"Insult": 1}, map[string]float64{"Praise": 10}
	p := open(t, o)

	modeltest.EditManifest(t, o.Models, func(m *bundle.Manifest) {
		m.Tasks[bundle.Techniques].Weights = map[string]float64{"Praise": 0, "Insult": 0}
	})
	for range 2 {
		for range 2 { // the second comes from the cache
			got := scoreOf(t, p, insultAndPraise)
			labels, spans := got.Answers[bundle.Techniques], got.Answers[bundle.Spans]
			if !slices.Equal(labels.Labels, []string{"Praise"}) || len(spans.Spans) != 1 || spans.Spans[0].Label != "Praise" || got.Priority < 0.85 ||
				labels.Model == plain.Answers[bundle.Techniques].Model || len(plain.Answers[bundle.Spans].Spans) != 2 {
				t.Fatalf("%+v, and with no overrides %+v", got, plain)
			}
		}
		kafkatest.Must(t, p.Reload())
	}
	o.Weights = nil
	if got := scoreOf(t, open(t, o), insultAndPraise); got.Priority != 0 {
		t.Errorf("the bundle's weights of 0 gave %v", got.Priority)
	}
}

func TestTasksSideBySideHaveTheirOwnWeightsAndTheHighestPriorityCounts(t *testing.T) {
	o := options().Options
	o.Models, o.Weights = []string{modeltest.Toy(), modeltest.RenamedToy(t)}, map[string]float64{"Insult": 0, "politeness:Insult": 9}
	p, err := pipeline.Open(o)
	kafkatest.Must(t, err)
	defer func() { _ = p.Close() }()
	got := scoreOf(t, p, "the vile crook")
	if got.Answers[bundle.Techniques].Priority != 0 || got.Priority < 0.89 || got.Priority != got.Answers["politeness"].Priority {
		t.Errorf("%+v", got)
	}
}

func TestWrongRankingOptionsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*setup){
		`nearest is "Name calling/Labeling"`: func(o *setup) { o.Weights = map[string]float64{"name calling": 2} },
		`nearest is "Smears"`:                func(o *setup) { o.Thresholds = map[string]float64{"Smaers": 0.5} },
		`nearest is "techniques:Doubt"`:      func(o *setup) { o.Thresholds = map[string]float64{"technique:Doubt": 0.5} },
		"above 0 and at most 1":              func(o *setup) { o.Thresholds = map[string]float64{"Smears": 0} },
		"from 0 to 100":                      func(o *setup) { o.Weights = map[string]float64{"Smears": -1} },
		"at least 0 and below 1":             func(o *setup) { o.FlagAbove = new(80.0) },
		"a task that gives a priority":       func(o *setup) { o.Models, o.Tasks, o.FlagAbove = toy, []string{bundle.Spans}, new(0.5) },
	} {
		o := options()
		change(&o)
		_, err := o.open()
		kafkatest.WantError(t, err, want)
	}
}

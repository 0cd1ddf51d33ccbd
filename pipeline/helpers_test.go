package pipeline_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/onnx"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

func TestMain(m *testing.M) {
	if err := onnx.Load(modeltest.Runtime()); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

const (
	loaded   = "Only a traitor would listen to these corrupt, disgusting clowns!"
	turkish  = "Yarın sabah erkenden pazara gidip taze sebze almayı düşünüyorum."
	harmless = "The library opens at nine on Saturdays. "
)

// setup is a pipeline's options, with one folder of models and a batch policy of the test's choice.
type setup struct {
	pipeline.Options
	Models string
	Batch  batch.Policy
}

func options(tasks ...string) setup {
	return setup{
		pipeline.Options{Tasks: tasks, Runtime: pipeline.Runtime{Library: modeltest.Runtime(), Workers: 2}},
		modeltest.Starter(), batch.Policy{Tokens: 256, MaxWait: time.Millisecond},
	}
}

func (s setup) open() (*pipeline.Pipeline, error) {
	s.Options.Models = []string{s.Models}
	return pipeline.OpenWithPolicy(s.Options, s.Batch)
}

func open(t *testing.T, s setup) *pipeline.Pipeline {
	t.Helper()
	p, err := s.open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return p
}

func post(s string) []byte {
	value, _ := json.Marshal(map[string]string{"text": s})
	return value
}

func numbered(offset int, value []byte) record.Record {
	return record.Record{Source: record.Source{Topic: "posts", Offset: int64(offset), Timestamp: time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)}, Key: []byte("key"), Value: value}
}

func stream(t *testing.T, p *pipeline.Pipeline, values ...[]byte) []record.Result {
	t.Helper()
	records, results := make(chan record.Record, len(values)), make(chan record.Result, len(values))
	for offset, value := range values {
		records <- numbered(offset, value)
	}
	close(records)
	if err := p.Stream(t.Context(), records, results); err != nil {
		t.Fatal(err)
	}
	var all []record.Result
	for result := range results {
		all = append(all, result)
	}
	if len(all) != len(values) {
		t.Fatalf("%d records gave %d results", len(values), len(all))
	}
	return all
}

// answers holds what the messages of one result say between them.
type answers struct {
	OffsetUnit string `json:"offset_unit"`
	Text       string
	task.LabelsAnswer
	task.SpansAnswer
	task.FillersAnswer
	// Discourse is kept apart, since its message has a field "spans" too.
	Discourse task.SpansAnswer
}

func decode(t *testing.T, result record.Result) (a answers) {
	t.Helper()
	for _, message := range result.Messages {
		if message.Task == record.SkippedList {
			continue
		}
		var into any = &a
		if message.Task == bundle.Discourse {
			into = &a.Discourse
		}
		if err := json.Unmarshal(message.Value, into); err != nil {
			t.Fatal(err)
		}
	}
	return a
}

// mixedRecords has posts of many lengths, with an essay and some clarifications among them.
func mixedRecords(count int) [][]byte {
	rng := rand.New(rand.NewPCG(1, 2))
	vocabulary := strings.Fields(loaded + " " + harmless + "We must save our great nation before it is too late.")
	words := func(n int) string {
		picked := make([]string, n)
		for i := range picked {
			picked[i] = vocabulary[rng.IntN(len(vocabulary))]
		}
		return strings.Join(picked, " ")
	}
	values := make([][]byte, count)
	for i := range values {
		switch {
		case i == 1:
			values[i] = post(words(450))
		case i%10 == 5:
			values[i] = fmt.Appendf(nil, `{"clarification": {"sentence": "%s ______.", "fillers": [%q, %q]}}`, words(6), words(1), words(2))
		default:
			values[i] = post(words(1 + rng.IntN(25)))
		}
	}
	return values
}

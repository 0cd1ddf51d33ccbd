package pipeline_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// batches counts those with several sequences, and those with padding.
type batches struct {
	pipeline.Unobserved
	shared, padded atomic.Int32
}

func (b *batches) Batch(sequences, tokens, computed int) {
	if sequences > 1 {
		b.shared.Add(1)
	}
	if computed > tokens {
		b.padded.Add(1)
	}
}

func TestATextScoresTheSameAloneAndInAnyBatchAndKeepsItsPlace(t *testing.T) {
	values := mixedRecords(60)
	o := options()
	o.Batch = batch.Policy{Tokens: 1}
	alone := stream(t, open(t, o), values...)

	for _, tokens := range []int{64, 4096} {
		o.Batch = inference.Runtime{BatchTokens: tokens, BatchWait: 100 * time.Millisecond}.Batching()
		o.Batch.RunCost *= 100 // as much padding as this CPU is ever given
		seen := &batches{}
		o.Observer = seen
		for offset, result := range stream(t, open(t, o), values...) {
			if result.Record.Source.Offset != int64(offset) || result.Outcome != record.Scored {
				t.Fatalf("result %d is for offset %d, and %s", offset, result.Record.Source.Offset, result.Outcome)
			}
			// One step of the published rounding is the most that the promise allows.
			near := cmp.Comparer(func(a, b float64) bool { return max(a-b, b-a) < 1.01e-4 })
			if diff := cmp.Diff(decode(t, alone[offset]), decode(t, result), near); diff != "" {
				t.Errorf("offset %d in batches of %d tokens: %s", offset, tokens, diff)
			}
		}
		if seen.shared.Load() == 0 || o.Batch.RunCost > 0 && seen.padded.Load() == 0 {
			t.Errorf("of the batches of %d tokens, %d had several sequences and %d had padding", tokens, seen.shared.Load(), seen.padded.Load())
		}
	}
}

func TestEmojiNeitherHideAWordNorMoveAScore(t *testing.T) {
	texts := [][]byte{post("Only a traitor would doubt us"), post("🌳 Only a traitor🤡 would👍🏽doubt us 🇫🇷 ❤️ \U0001FAE9"), post("🤡")}
	results := stream(t, open(t, options("techniques", "spans")), texts...)
	want := decode(t, results[0])
	if diff := cmp.Diff(want.Scores, decode(t, results[1]).Scores); diff != "" || len(want.Labels) == 0 {
		t.Errorf("%v: %s", want.Labels, diff)
	}
	if alone := decode(t, results[2]); results[2].Outcome != record.Scored || len(alone.Labels) > 0 {
		t.Errorf("an emoji alone is %s, with %v", results[2].Outcome, alone.Labels)
	}
}

func TestPaddingMovesTheStartersScoresOnlyByRounding(t *testing.T) {
	values, o := mixedRecords(16), options("techniques", "plausibility")
	exact := stream(t, open(t, o), values...)
	o.Batch = batch.Policy{Tokens: 128, MaxWait: 100 * time.Millisecond, FixedShapes: true}
	for i, result := range stream(t, open(t, o), values...) {
		want, got := decode(t, exact[i]), decode(t, result)
		want.Labels, got.Labels = nil, nil
		near := cmp.Comparer(func(a, b float64) bool { return max(a-b, b-a) < 0.05 })
		if diff := cmp.Diff(want, got, near); diff != "" {
			t.Errorf("offset %d: %s", i, diff)
		}
	}
}

func TestOutcomesAndTheirMessages(t *testing.T) {
	cases := []struct {
		value []byte
		want  string
	}{
		{post(harmless), "scored: techniques spans"},
		{post(strings.Repeat("word ", 99)), "scored: techniques spans"},
		{post(strings.Repeat("word ", 100)), "scored: techniques spans discourse"},
		{[]byte(`{"clarification": {"sentence": "Dry ___.", "fillers": ["it"]}}`), "scored: plausibility"},
		{[]byte(`{"text": "Hi", "clarification": {"sentence": "Dry ___.", "fillers": ["it"]}}`), "scored: techniques spans plausibility"},
		{[]byte(`{"text": "Hi", "previous_text": "Hi"}`), "scored: techniques spans -discourse plausibility -skipped"},
		{post(turkish), "skipped: skipped"},
		{fmt.Appendf(nil, `{"text": %q, "previous_text": "Hi"}`, turkish), "skipped: skipped -techniques -spans -discourse -plausibility"},
		{fmt.Appendf(nil, `{"clarification": {"sentence": "___ %s", "fillers": ["Ben"]}}`, turkish), "skipped: skipped"},
		{post(turkish + " " + loaded), "scored: techniques spans"},
		{[]byte(`{"text": "", "previous_text": "Hi"}`), "deleted: -techniques -spans -discourse -plausibility -skipped"},
		{nil, "deleted: -techniques -spans -discourse -plausibility -skipped"},
		{post(" \u200b\n"), "skipped:"},
		{[]byte(`{"text": `), "failed:"},
		{[]byte(`{"clarification": {"sentence": "No blank.", "fillers": ["it"]}}`), "failed:"},
		{fmt.Appendf(nil, `{"clarification": {"sentence": "___", "fillers": [%q]}}`, strings.Repeat("far too long ", 200)), "failed:"},
		{post("\ue000"), "scored: techniques spans"}, // the tokenizer drops this character
	}
	var values [][]byte
	for _, c := range cases {
		values = append(values, c.value)
	}
	for i, result := range stream(t, open(t, options()), values...) {
		got := string(result.Outcome) + ":"
		for _, message := range result.Messages {
			got += map[bool]string{false: " ", true: " -"}[message.Value == nil] + message.Task
		}
		if got != cases[i].want || (result.Reason == "") != (result.Outcome == record.Scored) {
			t.Errorf("%.60s: got %q (%s), want %q", cases[i].value, got, result.Reason, cases[i].want)
		}
	}
}

func TestMessagesHaveTheDocumentedFields(t *testing.T) {
	result := stream(t, open(t, options()), fmt.Appendf(nil, `{"id": 7, "text": %q}`, harmless))[0]
	for i, own := range [][]string{{"labels", "scores", "priority"}, {"offset_unit", "spans"}} {
		message := result.Messages[i]
		start := `^\{"schema":1,"id":"7","outcome":"scored","task":"` + message.Task + `","model":"starter@[0-9a-f]{8}",` +
			`"source":\{"topic":"posts","partition":0,"offset":0,"timestamp":"2026-01-05T09:30:00Z"\},`
		var fields map[string]any
		if err := json.Unmarshal(message.Value, &fields); err != nil || !regexp.MustCompile(start).Match(message.Value) {
			t.Fatalf("got %s (%v)", message.Value, err)
		}
		if len(fields) != 6+len(own) || slices.ContainsFunc(own, func(name string) bool { return fields[name] == nil }) {
			t.Errorf("%s has the fields %v", message.Task, slices.Sorted(maps.Keys(fields)))
		}
	}
	if scores := decode(t, result).Scores; len(scores) != 20 {
		t.Errorf("%d labels have a score", len(scores))
	}
}

func TestTheStartersTellLoadedFromHarmless(t *testing.T) {
	clarification := []byte(`{"clarification": {"sentence": "Wash your ______ with soap and warm water.", "fillers": ["hands", "opinion"]}}`)
	results := stream(t, open(t, options()), post(loaded), post(harmless), clarification)
	if got := decode(t, results[0]); !slices.Contains(got.Labels, "Name calling/Labeling") || len(got.Spans) == 0 {
		t.Errorf("the loaded text got %v and %v", got.Labels, got.Spans)
	}
	if got := decode(t, results[1]); len(got.Labels)+len(got.Spans) > 0 {
		t.Errorf("the harmless text got %v and %v", got.Labels, got.Spans)
	}
	if got := decode(t, results[2]).Fillers; got[0].Text != "hands" || got[0].Score <= got[1].Score {
		t.Errorf("the fillers got %+v", got)
	}
}

func TestBlockedOutputStopsTheIntake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := open(t, options("techniques"))
		ctx, cancel := context.WithCancel(t.Context())
		const backlog = 5000
		records, stopped := make(chan record.Record, backlog), make(chan error)
		for offset := range backlog {
			records <- numbered(offset, post(""))
		}
		go func() { stopped <- p.Stream(ctx, records, make(chan record.Result)) }()
		synctest.Wait()
		if taken := backlog - len(records); taken < 100 || taken > 1025 {
			t.Errorf("%d records were taken", taken)
		}
		cancel()
		if err := <-stopped; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestACancelledStreamLeavesThePipelineUsable(t *testing.T) {
	p := open(t, options("techniques"))
	ctx, cancel := context.WithCancel(t.Context())
	records, results := make(chan record.Record, 200), make(chan record.Result)
	for offset := range cap(records) {
		records <- numbered(offset, post(loaded))
	}
	go func() { <-results; cancel() }()
	if err := p.Stream(ctx, records, results); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if result := stream(t, p, post(loaded))[0]; result.Outcome != record.Scored {
		t.Errorf("got %+v", result)
	}
}

func TestMarshalLeavesNoControlCharacterForATerminal(t *testing.T) {
	got, err := pipeline.Marshal("\x1b[2J \u009b2J \x7f £")
	if want := `"\u001b[2J \u009b2J \u007f £"`; err != nil || string(got) != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

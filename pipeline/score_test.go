package pipeline_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

func toyOptions() setup {
	o := options()
	o.Models = toy
	return o
}

func TestZeroOptionsUseTheSuasionOnThePath(t *testing.T) {
	root := t.TempDir()
	for _, folder := range []string{"bin", "lib", "share/suasion/models"} {
		if err := os.MkdirAll(filepath.Join(root, folder), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(
		os.WriteFile(filepath.Join(root, "bin/suasion"), nil, 0o700),
		os.Symlink(filepath.Dir(modeltest.Runtime()), filepath.Join(root, "lib/suasion")),
		os.Symlink(toy, filepath.Join(root, "share/suasion/models/starter")),
	); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Join(root, "bin"))
	for _, o := range []pipeline.Options{{}, {Models: []string{"starter"}}} {
		p, err := pipeline.Open(o)
		if err != nil {
			t.Fatal(err)
		}
		if got := decode(t, stream(t, p, post("the vile crook"))[0]); !slices.Equal(got.Labels, []string{"Insult"}) || got.OffsetUnit != "codepoint" {
			t.Errorf("got %+v", got)
		}
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestOpenNamesEveryWrongOption(t *testing.T) {
	_, err := pipeline.Open(pipeline.Options{
		Tasks: []string{"dead"}, OffsetUnit: "chars", CachePosts: -1,
		Runtime: pipeline.Runtime{Workers: -1, BatchTokens: -1, BatchWait: -1},
		Input:   pipeline.Input{Preset: "fax", MaxTextBytes: -1},
	})
	for _, key := range strings.Fields("tasks offset_unit cache_posts workers batch_tokens batch_wait preset max_text_bytes") {
		if err == nil || !strings.Contains(err.Error(), "setting "+key+" is") {
			t.Errorf("%s is not named in: %v", key, err)
		}
	}
}

func TestScoreAnswersAsStreamDoes(t *testing.T) {
	p := open(t, toyOptions())
	var callers sync.WaitGroup
	for _, text := range []string{"the vile crook", "a glorious shining hero", "the river town"} {
		want := pipeline.Result{Text: text, Answers: map[string]pipeline.Answer{}}
		for _, message := range stream(t, p, post(text))[0].Messages {
			var answer pipeline.Answer
			if err := json.Unmarshal(message.Value, &answer); err != nil {
				t.Fatal(err)
			}
			want.Answers[message.Task] = answer
			want.Priority = max(want.Priority, answer.Priority)
		}
		callers.Go(func() {
			got, err := p.Score(t.Context(), text)
			if diff := cmp.Diff(want, got); err != nil || diff != "" || len(got.Answers) != 2 {
				t.Errorf("%s: %v %s", text, err, diff)
			}
		})
	}
	callers.Wait()
}

func TestAnAnswerHoldsAllThatAMessageSaysOfItsTask(t *testing.T) {
	values := append(mixedRecords(6), post(loaded), []byte(`{"text": "Rinse it.", "previous_text": "Rinse."}`))
	for _, result := range stream(t, open(t, options()), values...) {
		for _, message := range result.Messages {
			if message.Value == nil {
				continue
			}
			var answer pipeline.Answer
			var want, got map[string]any
			err := errors.Join(json.Unmarshal(message.Value, &answer), json.Unmarshal(message.Value, &want))
			again, _ := json.Marshal(answer)
			for _, common := range []string{"schema", "id", "outcome", "source", "offset_unit"} {
				delete(want, common)
			}
			if want["priority"] == 0.0 { // an Answer writes no zero, as other kinds have no priority
				delete(want, "priority")
			}
			if err = errors.Join(err, json.Unmarshal(again, &got)); err != nil || !cmp.Equal(want, got) {
				t.Errorf("%v %s", err, cmp.Diff(want, got))
			}
		}
	}
}

func TestScoreSaysWhyItGivesNoAnswer(t *testing.T) {
	o := toyOptions()
	o.Input = pipeline.Input{Preset: "bluesky", IDFromKey: true, MaxTextBytes: 100}
	p := open(t, o)
	for text, want := range map[string]record.Cause{"": record.NoText, " \n": record.NoText, turkish: record.Foreign} {
		if got, err := p.Score(t.Context(), text); err != nil || got.Skipped != want || got.Answers != nil {
			t.Errorf("%q: got %+v (%v)", text, got, err)
		}
	}
	if _, err := p.Score(t.Context(), strings.Repeat("a", 101)); !errors.Is(err, pipeline.ErrBadText) {
		t.Errorf("over the limit: got %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Score(cancelled, "the river"); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func TestCloseWaitsForCallersAndRefusesLaterOnes(t *testing.T) {
	p := open(t, toyOptions())
	scored := make(chan struct{}, 1)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for {
				_, err := p.Score(t.Context(), "the vile crook")
				select {
				case scored <- struct{}{}:
				default:
				}
				if err != nil {
					if !errors.Is(err, pipeline.ErrClosed) {
						t.Error(err)
					}
					return
				}
			}
		})
	}
	<-scored
	if err := p.Close(); err != nil {
		t.Error(err)
	}
	callers.Wait()
	records := make(chan record.Record, 1)
	records <- numbered(0, post("the river"))
	for _, err := range []error{p.Reload(), p.Stream(t.Context(), records, make(chan record.Result))} {
		if !errors.Is(err, pipeline.ErrClosed) {
			t.Errorf("got %v", err)
		}
	}
}

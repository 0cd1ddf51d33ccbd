package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/modeltest"
)

func TestScoreKeepsOrderGoesOnAndFailsAtTheEnd(t *testing.T) {
	input := "\ufeff" + `{"id": "a", "text": "Hello there."}` + "\r\n\r\n" + `{"text": "cut` + "\r\n" +
		`{"text": "` + strings.Repeat("x", 300) + `"}` + "\n" + `{"text": ""}` + "\n" + `{"text": "Goodbye."}`
	result := runToEnd(t, input, "score", "--max-record-bytes", "200")
	var got []string
	for line := range strings.Lines(result.stdout) {
		var m struct{ ID, Outcome, Task, Reason string }
		kafkatest.Must(t, json.Unmarshal([]byte(line), &m))
		got = append(got, fmt.Sprint(m.ID, " ", m.Outcome, " ", m.Task, m.Reason))
	}
	want := []string{
		"a scored techniques", "a scored spans",
		"3 failed the record is not valid JSON (at byte 13 of 13)",
		"4 failed the record is over the limit of 200 bytes (max_record_bytes)",
		"5 skipped no text",
		"6 scored techniques", "6 scored spans",
	}
	if diff := cmp.Diff(want, got); diff != "" || result.code != 1 || result.stderr != "suasion: 2 of the records failed\n" {
		t.Errorf("exit code %d, %s%s", result.code, result.stderr, diff)
	}
}

func TestDemoShowsEveryTopic(t *testing.T) {
	result := runToEnd(t, "", "demo")
	for _, want := range []string{"suasion.techniques", "suasion.spans", "[corrupt", "suasion.discourse", "suasion.plausibility", "suasion.skipped", "suasion.dead"} {
		if !strings.Contains(result.stdout, want) || result.code != 0 || result.stderr != "" {
			t.Fatalf("want %q, got %+v", want, result)
		}
	}
}

func TestImportedExamplesCanBeEvaluated(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"dev_set_task1.txt", "dev_set_task2.txt"} {
		kafkatest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(`[{"id": "1", "text": "The shop opens at nine.", "labels": []}]`), 0o600))
	}
	if result := runToEnd(t, "", "import", "semeval2021", dir, "--out", dir); result.code != 0 {
		t.Fatalf("%+v", result)
	}
	result := runToEnd(t, "", "eval", "--tasks", "techniques", filepath.Join(dir, "memes.validation.jsonl"))
	if want := `"examples":1,"cross_fitted":false,"metrics":{`; result.code != 0 || !strings.Contains(result.stdout, want) ||
		!strings.Contains(result.stdout, `"false_alarms":0,`) {
		t.Errorf("%+v", result)
	}
}

func TestStartUpFaultsGiveOneLineThatNamesTheCause(t *testing.T) {
	onlyInput := kafkatest.Start(t, 1, "posts")
	down := kafkatest.Start(t, 1)
	down.Outage()
	for want, args := range map[string][]string{
		`setting device is "tpu"`:                     {"run", "--device", "tpu"},
		"unknown flag: --topik":                       {"run", "--topik", "posts"},
		"cannot read the models folder: open nowhere": {"score", "--models", "nowhere"},
		"cannot load ONNX Runtime":                    {"score", "--onnxruntime", "./nowhere.so"},
		"open nowhere.jsonl":                          {"score", "nowhere.jsonl"},
		"name them with --models":                     {"calibrate", "examples.jsonl"},
		`unknown data set "imdb"`:                     {"import", "imdb", "."},
		"cannot reach Kafka at " + down.Addr():        {"run", "--brokers", down.Addr(), "--connect-wait", "0s"},
		"--create-topics makes the output topics":     {"run", "--brokers", onlyInput.Addr()},
		`topics "suasion.dead", "suasion.skipped", "suasion.spans" do not exist`: {"run", "--brokers", onlyInput.Addr(), "--tasks", "spans"},
	} {
		result := runToEnd(t, "", args...)
		if result.code != 1 || result.stdout != "" || !strings.Contains(result.stderr, want) || strings.Count(result.stderr, "\n") != 1 {
			t.Errorf("%v: want %q, got %+v", args, want, result)
		}
	}
}

func TestEncodeTakesABundleUnlessItOnlyChecks(t *testing.T) {
	examples := filepath.Join(t.TempDir(), "examples.jsonl")
	kafkatest.Must(t, os.WriteFile(examples, []byte(`{"text": "the river", "labels": []}`), 0o600))
	for want, args := range map[string][]string{"": {"--check", examples}, "give a bundle": {examples}} {
		if got := runToEnd(t, "", append([]string{"encode"}, args...)...); (got.code == 0) != (want == "") || !strings.Contains(got.stderr, want) {
			t.Errorf("%v: got %+v", args, got)
		}
	}
}

func TestEncodeStillChecksTheExamplesAfterABundle(t *testing.T) {
	examples := filepath.Join(t.TempDir(), "examples.jsonl")
	kafkatest.Must(t, os.WriteFile(examples, []byte(`{"text": "the river"}`+"\nnot JSON\n"), 0o600))
	got := runToEnd(t, "", "encode", "--check", modeltest.Toy(), examples)
	if got.code == 0 || !strings.Contains(got.stderr, examples+":2:") || strings.Contains(got.stderr, examples+":1:") {
		t.Errorf("got %+v", got)
	}
}

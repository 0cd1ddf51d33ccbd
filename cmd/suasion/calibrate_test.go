package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/eval"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
)

const (
	loadedPost = `{"text": "the vile crook"}` + "\n"
	plainPost  = `{"text": "the river town"}` + "\n"
)

// calibrateToy calibrates a copy of the toy bundle whose member has the tier, and gives the manifest that is left.
func calibrateToy(t *testing.T, tier int, examples string, flags ...string) (exit, bundle.Manifest) {
	t.Helper()
	dir, path := t.TempDir(), filepath.Join(t.TempDir(), "posts.jsonl")
	kafkatest.Must(t, os.CopyFS(dir, os.DirFS(modeltest.Toy())))
	modeltest.EditManifest(t, dir, func(m *bundle.Manifest) { m.Members[0].Tier = tier })
	kafkatest.Must(t, os.WriteFile(path, []byte(examples), 0o600))
	result := runToEnd(t, "", append([]string{"calibrate", "--models", dir, path}, flags...)...)
	b, err := bundle.Open(dir)
	kafkatest.Must(t, err)
	return result, b.Manifest
}

func TestCutsAreFittedToUnlabelledPosts(t *testing.T) {
	// Neither half has the 66 flagged posts that a cut needs, though the whole does.
	posts := strings.Repeat(loadedPost, 70) + strings.Repeat(plainPost, 210) + `{"text": " "}` + "\n"
	got, fitted := calibrateToy(t, 1, posts, "--screen-only")
	var report eval.Report
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || got.code != 0 || got.stderr != "" {
		t.Fatalf("%v: %+v", err, got)
	}
	want := eval.Report{
		Task: bundle.Techniques, Model: report.Model, Examples: 280, CrossFitted: true,
		Metrics: eval.Metrics{"screen_settled": 0.75, "screen_recall": 1},
	}
	if diff := cmp.Diff(want, report); diff != "" || fitted.Members[0].Cut == 0 {
		t.Errorf("the cut is %v\n%s", fitted.Members[0].Cut, diff)
	}

	toy, err := bundle.Open(modeltest.Toy())
	kafkatest.Must(t, err)
	before, err := json.Marshal(toy.Tasks)
	kafkatest.Must(t, err)
	after, err := json.Marshal(fitted.Tasks)
	kafkatest.Must(t, err)
	if diff := cmp.Diff(string(before), string(after)); diff != "" {
		t.Errorf("the scores or thresholds changed:\n%s", diff)
	}

	mislabelled := strings.ReplaceAll(posts, `town"}`, `town", "labels": ["Insult", "Not of this bundle"]}`)
	if again, _ := calibrateToy(t, 1, mislabelled, "--screen-only"); again != got {
		t.Errorf("with labels got %+v, want %+v", again, got)
	}
}

func TestPostsThatCannotGiveACutAreExplained(t *testing.T) {
	screenOnly := []string{"--screen-only"}
	for want, c := range map[string]struct {
		tier, code int
		posts      string
		flags      []string
	}{
		"passes on every text": {1, 0, loadedPost + plainPost, screenOnly},
		"no cut to fit":        {0, 1, loadedPost, screenOnly},
		"has a text":           {1, 1, `{"text": ""}`, screenOnly},
		"posts.jsonl:2:":       {1, 1, loadedPost + `{"body": "the river"}`, screenOnly},
		"is not labelled":      {1, 1, loadedPost, nil},
	} {
		got, left := calibrateToy(t, c.tier, c.posts, c.flags...)
		if got.code != c.code || !strings.Contains(got.stderr, want) || left.Members[0].Cut != 0 {
			t.Errorf("want %q, got %+v and the cut %v", want, got, left.Members[0].Cut)
		}
	}
}

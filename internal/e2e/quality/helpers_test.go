package quality_test

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/suasion/suasion/internal/e2e/rig"
	"github.com/suasion/suasion/internal/modeltest"
)

var program func() (rig.Program, error)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "suasion-quality-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	program = sync.OnceValues(func() (rig.Program, error) { return rig.Build(dir) })
	m.Run()
}

type span struct{ Label, Text string }

// answer is what a post's messages say between them. A skipped post has no labels.
type answer struct {
	Labels []string
	Spans  []span
}

func fixture(t *testing.T, name string) []string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(content)), "\n")
}

// score runs the built program with its default settings.
func score(t *testing.T, posts []string) []answer {
	t.Helper()
	path, err := program()
	if err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.Command(string(path), "score", "--format=lines", "--tasks=techniques,spans",
		"--models", cmp.Or(*models, modeltest.Starter()), "--onnxruntime", modeltest.Runtime())
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(posts, "\n")), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	answers := make([]answer, len(posts))
	for line := range strings.Lines(string(output)) {
		var message struct {
			Line int `json:"id,string"`
		}
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(line), &answers[message.Line-1]); err != nil {
			t.Fatal(err)
		}
	}
	return answers
}

// keep gives the posts that are flagged, or those that are not.
func keep(t *testing.T, posts []string, flagged bool) (kept []string) {
	t.Helper()
	for i, a := range score(t, posts) {
		if (len(a.Labels) > 0) == flagged {
			kept = append(kept, posts[i])
		}
	}
	return kept
}

// wantFlagged checks the share of the posts that get any label.
func wantFlagged(t *testing.T, what string, posts []string, least, most float64) {
	t.Helper()
	flagged := len(keep(t, posts, true))
	t.Logf("%s: %d of %d flagged", what, flagged, len(posts))
	if share := float64(flagged) / float64(len(posts)); !(share >= least && share <= most) {
		t.Errorf("%s: %.3f are flagged, want %g to %g", what, share, least, most)
	}
}

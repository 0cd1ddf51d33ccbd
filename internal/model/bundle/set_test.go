package bundle_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/model/bundle"
)

// serving is a manifest for one task, with a file "graph" that holds its own name.
func serving(task string) string {
	return fmt.Sprintf(`{"format": 2, "name": "mine", "normalizer": 1, "members": [{"weight": 1, "window": 128}], "files": {"graph": "%x"},
		"tasks": {%q: {"kind": "multi-label", "labels": ["a"], "threshold": 0.5}}}`, sha256.Sum256([]byte("graph")), task)
}

func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestWhichBundlesASetHolds(t *testing.T) {
	root := tree(t, map[string]string{
		"set/a/manifest.json": serving("tone"), "set/b/manifest.json": serving("spam"),
		"set/.partial/manifest.json": "{", "set/shared/tokenizer.json": "", "set/notes.txt": "",
		"own/manifest.json": serving("topic"), "copy/manifest.json": serving("tone"),
		"broken/a/member-1.onnx": "", "empty/notes.txt": "",
	})
	for paths, want := range map[string]string{
		"set":       "[spam tone]",
		"own":       "[topic]",
		"set own":   "[spam tone topic]",
		"set copy":  "both serve tone",
		"broken":    "has a graph but no manifest.json",
		"own empty": "no bundle in",
		"own typo":  "cannot read the models folder",
	} {
		var full []string
		for path := range strings.FieldsSeq(paths) {
			full = append(full, filepath.Join(root, path))
		}
		set, err := bundle.OpenSet(full...)
		if got := fmt.Sprint(slices.Sorted(maps.Keys(set)), err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
}

func TestAFileIsReadOnlyIfItMatchesTheManifest(t *testing.T) {
	read := func(name, content string) string {
		b := must(bundle.Open(tree(t, map[string]string{"manifest.json": serving("tone"), name: content})))
		got, err := b.ReadFile(name)
		return fmt.Sprintf("%q %v", got, err)
	}
	for want, got := range map[string]string{
		`"graph" <nil>`:       read("graph", "graph"),
		`"" graph is damaged`: read("graph", "grape"),
		"lists no hash":       read("other", "graph"),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

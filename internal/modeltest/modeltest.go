// Package modeltest gives tests the checkout's ONNX Runtime and starter models.
package modeltest

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/onnx"
)

func inCheckout(path ...string) string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(thisFile), "..", ".."}, path...)...)
}

// Runtime is the path of ONNX Runtime.
func Runtime() string { return inCheckout(".native", "lib", onnx.LibraryName()) }

// Starter is the folder of the starter models.
func Starter() string { return inCheckout("models", "starter") }

// Toy is a tiny bundle for techniques and spans. It calls "vile crook" an Insult, and "glorious shining hero" Praise.
func Toy() string { return inCheckout("internal", "testdata", "toy") }

// RenamedToy gives the toy bundle as a user's own: its multi-label task is "politeness", and "words" locates that.
func RenamedToy(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	const name = "member-1.onnx"
	graph, err := os.ReadFile(filepath.Join(Toy(), name))
	// Names of the same length leave the graph's encoding intact.
	graph = []byte(strings.NewReplacer(bundle.Techniques, "politeness", bundle.Spans, "words").Replace(string(graph)))
	if err = errors.Join(err, os.CopyFS(dir, os.DirFS(Toy())), os.WriteFile(filepath.Join(dir, name), graph, 0o600)); err != nil {
		t.Fatal(err)
	}
	EditManifest(t, dir, func(m *bundle.Manifest) {
		labels, spans := m.Tasks[bundle.Techniques], m.Tasks[bundle.Spans]
		labels.Kind, spans.Spec = bundle.MultiLabelKind, bundle.Spec{Kind: bundle.SpansKind, Locates: "politeness"}
		m.Name, m.Tasks = "own", map[string]*bundle.Head{"politeness": labels, "words": spans}
		m.Files[name] = fmt.Sprintf("%x", sha256.Sum256(graph))
	})
	return dir
}

// CopyStarter gives a copy of the starter models that a test may change.
func CopyStarter(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(Starter())); err != nil {
		t.Fatal(err)
	}
	return dir
}

// EditManifest rewrites the manifest of the bundle in dir.
func EditManifest(t *testing.T, dir string, edit func(*bundle.Manifest)) {
	t.Helper()
	b, err := bundle.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	edit(&b.Manifest)
	content, err := json.Marshal(b.Manifest)
	if err == nil {
		err = os.WriteFile(b.Path("manifest.json"), content, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

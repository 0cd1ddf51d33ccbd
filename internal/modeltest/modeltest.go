// Package modeltest gives tests the checkout's ONNX Runtime and starter models.
package modeltest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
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

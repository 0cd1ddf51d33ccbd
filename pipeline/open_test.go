package pipeline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
)

func TestABadModelSetGivesOneClearError(t *testing.T) {
	type damage func(t *testing.T, set string, o *setup)
	onFile := func(pattern string, change func(path string) error) damage {
		return func(t *testing.T, set string, _ *setup) {
			paths, _ := filepath.Glob(filepath.Join(set, pattern))
			if len(paths) != 1 || change(paths[0]) != nil {
				t.Fatalf("cannot change %v", paths)
			}
		}
	}
	cutShort := func(path string) error { return os.Truncate(path, 100) }
	onManifest := func(edit func(*bundle.Manifest)) damage {
		return func(t *testing.T, set string, _ *setup) {
			modeltest.EditManifest(t, filepath.Join(set, "techniques"), edit)
		}
	}
	dropFirstTechnique := func(m *bundle.Manifest) {
		m.Tasks["techniques"] = &bundle.Head{Labels: m.Tasks["techniques"].Labels[1:], Threshold: 0.5}
	}
	for want, apply := range map[string]damage{
		"cannot read the models folder": func(_ *testing.T, set string, o *setup) { o.Models = set + "/typo" },
		"nor a folder in it has a":      func(t *testing.T, _ string, o *setup) { o.Models = t.TempDir() },
		"serves spans; those there": func(_ *testing.T, set string, o *setup) {
			o.Models, o.Tasks = set+"/discourse", []string{"spans"}
		},
		"serves span; those there":    func(_ *testing.T, _ string, o *setup) { o.Tasks = []string{"span"} },
		"would run on the CPU":        func(_ *testing.T, _ string, o *setup) { o.Runtime.GPUs = []int{0} },
		"manifest.json: damaged":      onFile("techniques/manifest.json", cutShort),
		"but no manifest.json":        onFile("techniques/manifest.json", os.Remove),
		"member-1.onnx is damaged":    onFile("techniques/member-1.onnx", cutShort),
		"member-1.onnx: no such file": onFile("techniques/member-1.onnx", os.Remove),
		".pb is damaged":              onFile("shared/embeddings*", cutShort),
		".json is damaged":            onFile("shared/tokenizer*", cutShort),
		"both serve":                  onFile("techniques", func(path string) error { return os.CopyFS(path+"-old", os.DirFS(path)) }),
		"it has format 9":             onManifest(func(m *bundle.Manifest) { m.Format = 9 }),
		"trained with normalizer 9":   onManifest(func(m *bundle.Manifest) { m.Normalizer = 9 }),
		"threshold must lie between":  onManifest(func(m *bundle.Manifest) { m.Tasks["spans"].Threshold = 50 }),
		"but the manifest implies [1 19]": func(t *testing.T, set string, o *setup) {
			o.Tasks = []string{"techniques"}
			onManifest(dropFirstTechnique)(t, set, o)
		},
		"with the manifest's window": onManifest(func(m *bundle.Manifest) { m.Members[0].Window = 600 }),
		`span label "Sneers"`:        onManifest(func(m *bundle.Manifest) { m.Tasks["spans"].Labels[0] = "Sneers" }),
		"CUDA cannot be used on GPU 3": func(t *testing.T, set string, o *setup) {
			o.Runtime.GPUs = []int{3}
			onManifest(func(m *bundle.Manifest) { m.Members[0].Precision = "float16" })(t, set, o)
		},
	} {
		t.Run(want, func(t *testing.T) {
			o := options()
			o.Models = modeltest.CopyStarter(t)
			apply(t, o.Models, &o)
			_, err := o.open()
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestTheModelIDFollowsContentAndCoversWhatSpansNeed(t *testing.T) {
	ids := func(models string) (techniques, spans string) {
		o := options("techniques", "spans")
		o.Models = models
		p := open(t, o)
		return p.Tasks()[0].Model, p.Tasks()[1].Model
	}
	set := modeltest.CopyStarter(t)
	techniques, spans := filepath.Join(set, "techniques"), filepath.Join(set, "spans")
	modeltest.EditManifest(t, techniques, func(*bundle.Manifest) {})
	original, _ := ids(modeltest.Starter())
	if moved, _ := ids(set); moved != original {
		t.Errorf("moving and reformatting changed %s to %s", original, moved)
	}

	if err := os.CopyFS(spans, os.DirFS(techniques)); err != nil {
		t.Fatal(err)
	}
	modeltest.EditManifest(t, spans, func(m *bundle.Manifest) {
		delete(m.Tasks, "techniques")
		m.Members = m.Members[:1] // spans alone can have no screen
	})
	modeltest.EditManifest(t, techniques, func(m *bundle.Manifest) { delete(m.Tasks, "spans") })
	techniquesBefore, spansBefore := ids(set)
	modeltest.EditManifest(t, techniques, func(m *bundle.Manifest) { m.Tasks["techniques"].Threshold = 0.987 })
	if techniquesAfter, spansAfter := ids(set); techniquesAfter == techniquesBefore || spansAfter == spansBefore {
		t.Errorf("a new threshold left %s or %s unchanged", techniquesAfter, spansAfter)
	}
}

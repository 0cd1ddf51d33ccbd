package bundle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/pipeline/record"
)

// open stores a manifest with one techniques head. head and rest are further fields of each, with a leading comma.
func open(t *testing.T, format int, head, rest string) (*bundle.Bundle, error) {
	t.Helper()
	dir := t.TempDir()
	manifest := fmt.Sprintf(`{"format": %d, "name": "mine", "normalizer": 1, "members": [{"weight": 1, "window": 128}],
		"tasks": {"techniques": {"labels": ["Doubt", "Smears"], "threshold": 0.22%s}}%s}`, format, head, rest)
	if err := os.WriteFile(filepath.Join(dir, "manifest.json"), []byte(manifest), 0o600); err != nil {
		t.Fatal(err)
	}
	return bundle.Open(dir)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFormat1OpensAndIsSavedInTheCurrentFormat(t *testing.T) {
	b := must(open(t, 1, `, "length_penalty": 0.5`, `, "terms": "For research and evaluation only. Ask first."`))
	want := &bundle.Head{Labels: []string{"Doubt", "Smears"}, Threshold: 0.22}
	if diff := cmp.Diff(want, b.Tasks[bundle.Techniques]); diff != "" || !b.ResearchOnly || b.Format != bundle.Format {
		t.Errorf("got %+v. %s", b.Manifest, diff)
	}
	id := bundle.ID(b)
	if err := b.Save(); err != nil {
		t.Fatal(err)
	}
	if saved := must(bundle.Open(b.Dir)); !cmp.Equal(saved.Manifest, b.Manifest) || bundle.ID(saved) != id {
		t.Errorf("saving gave %+v", saved.Manifest)
	}
	if must(open(t, 1, "", `, "terms": "For anyone."`)).ResearchOnly {
		t.Error("open terms became research-only")
	}
}

func TestABadManifestIsRefusedWithItsFault(t *testing.T) {
	for _, c := range []struct {
		format           int
		head, rest, want string
	}{
		{bundle.Format + 1, "", "", "reads formats 1 to"},
		{1, `, "treshold": 0.5`, "", `unknown field "treshold"`},
		{1, "", `, "tasks": {"techniques": null}`, "it has no labels"},
		{2, `, "length_penalty": 0.5`, "", `unknown field "length_penalty"`},
		{2, "", `, "normalizer": 0`, "normalizer 0"},
		{2, "", fmt.Sprintf(`, "normalizer": %d`, text.Version+1), "trained with normalizer"},
		{2, `, "thresholds": {"Dout": 0.5}`, "", `thresholds names "Dout"`},
		{2, `, "thresholds": {"Doubt": 0}`, "", `threshold of "Doubt" must lie`},
		{2, `, "calibration": {"Dout": {"slope": 1}}`, "", `calibration names "Dout"`},
		{2, `, "calibration": {"Doubt": {"bias": 1}}`, "", "positive slope"},
		{2, `, "span_calibration": {}`, "", "only spans take"},
		{2, "", `, "members": [{"window": 128, "weight": 0}]`, "weight must be positive"},
		{2, "", `, "members": [{"window": 128, "weight": 0, "tier": 1}]`, "needs a member with a positive weight"},
		{2, "", `, "members": [{"window": 128, "weight": 1, "tier": 2}]`, "tiers must count from 1"},
		{2, "", `, "members": [{"window": 128, "weight": 1, "tier": 1}], "tasks": {"discourse": {"labels": ["Lead"], "threshold": 0.5, "detector": {}}}`, "would hide texts from discourse"},
	} {
		if _, err := open(t, c.format, c.head, c.rest); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestTheCardStatesARestrictionOnceAndNeverItsAbsence(t *testing.T) {
	for rest, want := range map[string]int{
		``:                        0,
		`, "research_only": true`: 1,
		`, "research_only": true, "terms": "For research and evaluation only."`: 1,
	} {
		b := must(open(t, 2, "", rest))
		if err := b.Save(); err != nil {
			t.Fatal(err)
		}
		if card := string(must(os.ReadFile(b.Path("README.md")))); strings.Count(card, "research") != want {
			t.Errorf("with %q the card is:\n%s", rest, card)
		}
	}
}

func TestAStandardTaskImpliesItsSpecAndKeepsItsID(t *testing.T) {
	b := must(open(t, 2, "", ""))
	if got := b.SpecOf(bundle.Techniques); got != (bundle.Spec{Kind: bundle.MultiLabelKind, AppliesTo: bundle.Text}) {
		t.Errorf("got %+v", got)
	}
	if got := bundle.ID(b); got != "mine@10fef784" { // as it was before manifests had kinds
		t.Errorf("got %s", got)
	}
}

func TestATaskNeedsAUsableNameAndKind(t *testing.T) {
	const labels, grades = `"kind": "multi-label", "threshold": 0.5`, `"kind": "ordinal", "class_weights": [1]`
	for _, c := range []struct{ name, head, want string }{
		{"hate_speech-2", labels, ""},
		{"severity", grades + `, "applies_to": "long-text"`, ""},
		{"names", `"kind": "spans", "threshold": 0.5, "detector": {}`, ""},
		{"a.b", labels, "a task's name is"},
		{"Tone", labels, "a task's name is"},
		{"", labels, "a task's name is"},
		{strings.Repeat("a", 65), labels, "a task's name is"},
		{record.DeadLetters, labels, "reserved"},
		{record.SkippedList, labels, "reserved"},
		{"tone", `"threshold": 0.5`, `kind is ""`},
		{"tone", labels + `, "applies_to": "images"`, `applies_to is "images"`},
		{"tone", labels + `, "applies_to": "fillers"`, "only an ordinal task"},
		{"tone", labels + `, "locates": "techniques"`, "only a task of the kind spans"},
		{"names", `"kind": "spans", "threshold": 0.5`, "needs a detector"},
		{"fit", grades + `, "applies_to": "fillers"`, "a bundle of its own"},
		{"discourse", labels, "its name fixes its kind"},
	} {
		_, err := open(t, 2, "", fmt.Sprintf(`, "tasks": {%q: {"labels": ["a"], %s}}`, c.name, c.head))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

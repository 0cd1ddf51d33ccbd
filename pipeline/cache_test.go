package pipeline_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/pipeline"
)

type hits struct {
	pipeline.Unobserved
	atomic.Int32
}

func (h *hits) Cached() { h.Add(1) }

func TestTheCacheChangesNoMessage(t *testing.T) {
	o, seen := options(), &hits{}
	plain := open(t, o)
	o.CachePosts, o.Observer = 2, seen
	cached := open(t, o)
	long := strings.Repeat(loaded+" ", 30)
	for i, step := range []struct {
		value []byte
		hit   bool
	}{
		{post(loaded), false},
		{fmt.Appendf(nil, `{"id": "repost", "text": %q}`, loaded), true},
		{post(" " + loaded), false}, // the same words at other offsets
		{fmt.Appendf(nil, `{"text": %q, "previous_text": "Only a traitor would listen!"}`, loaded), false},
		{fmt.Appendf(nil, `{"text": %q, "clarification": {"sentence": "Dry ___.", "fillers": ["it"]}}`, loaded), false},
		{post(loaded), true},
		{post(long), false},
		{post(long), false}, // its answers are too large to keep
		{post(harmless), false},
		{post(" " + loaded), false}, // pushed out
	} {
		want, got := stream(t, plain, step.value), stream(t, cached, step.value)
		if diff := cmp.Diff(want[0].Messages, got[0].Messages); diff != "" || (seen.Swap(0) == 1) != step.hit {
			t.Errorf("step %d: want a hit: %v. %s", i, step.hit, diff)
		}
	}
}

func TestNewModelsGiveNewAnswers(t *testing.T) {
	o := options("techniques")
	o.Models, o.CachePosts = filepath.Join(modeltest.CopyStarter(t), "techniques"), 10
	p := open(t, o)
	before := decode(t, stream(t, p, post(loaded))[0])
	modeltest.EditManifest(t, o.Models, func(m *bundle.Manifest) {
		m.Tasks["techniques"] = &bundle.Head{Labels: m.Tasks["techniques"].Labels, Threshold: 1e-6}
	})
	if err := p.Reload(); err != nil {
		t.Fatal(err)
	}
	if after := decode(t, stream(t, p, post(loaded))[0]); len(after.Labels) <= len(before.Labels) {
		t.Errorf("got %v, and then %v", before.Labels, after.Labels)
	}
}

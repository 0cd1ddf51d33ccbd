package pipeline_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

var toy = modeltest.Toy()

// withRoomForFourSequences gives the toy bundle, with an added output that asks for a petabyte in any larger batch.
func withRoomForFourSequences(t *testing.T) string {
	dir := t.TempDir()
	graph, graphErr := os.ReadFile(toy + "/member-1.onnx")
	greed, greedErr := os.ReadFile(toy + "/../room-for-four-rows.pb")
	graph = append(graph, greed...)
	if err := errors.Join(graphErr, greedErr, os.CopyFS(dir, os.DirFS(toy)), os.WriteFile(filepath.Join(dir, "member-1.onnx"), graph, 0o600)); err != nil {
		t.Fatal(err)
	}
	modeltest.EditManifest(t, dir, func(m *bundle.Manifest) { m.Files["member-1.onnx"] = fmt.Sprintf("%x", sha256.Sum256(graph)) })
	return dir
}

type shortages struct {
	pipeline.Unobserved
	atomic.Int32
}

func (s *shortages) OutOfMemory() { s.Add(1) }

func toyPosts() [][]byte {
	return slices.Repeat([][]byte{post("the vile crook"), post("glorious shining hero"), post("the river town"), post("vile crook garden")}, 32)
}

func expectTheToysAnswers(t *testing.T, values [][]byte, results []record.Result) {
	t.Helper()
	o := options()
	o.Models, o.Batch = toy, batch.Policy{Tokens: 1}
	spans := 0
	for i, alone := range stream(t, open(t, o), values...) {
		want := decode(t, alone)
		spans += len(want.Spans)
		if diff := cmp.Diff(want, decode(t, results[i]), cmpopts.EquateApprox(0, 0.005)); diff != "" {
			t.Fatalf("post %d: %s", i, diff)
		}
	}
	if spans == 0 {
		t.Error("no span was compared")
	}
}

func TestPaddingToAGPUsShapesChangesNoAnswer(t *testing.T) {
	o, values := options(), append(toyPosts()[:5], post(harmless+harmless+"The vile crook."))
	o.Models, o.Batch = toy, batch.Policy{Tokens: 4096, MaxWait: 100 * time.Millisecond, FixedShapes: true}
	expectTheToysAnswers(t, values, stream(t, open(t, o), values...))
}

func TestABatchThatDoesNotFitInMemoryIsHalvedAndLaterOnesAreSmaller(t *testing.T) {
	o, seen := options(), &shortages{}
	o.Models, o.Observer, o.Runtime.Workers = withRoomForFourSequences(t), seen, 1
	o.Batch = batch.Policy{Tokens: 16 * 5, MaxWait: time.Minute}
	expectTheToysAnswers(t, toyPosts(), stream(t, open(t, o), toyPosts()...))
	if seen.Load() != 3 { // sixteen sequences and each half of them, and never again
		t.Errorf("%d batches did not fit", seen.Load())
	}
}

func TestWarmingUpFindsTheBatchesThatFit(t *testing.T) {
	o, seen := options(), &shortages{}
	o.Models, o.Observer = withRoomForFourSequences(t), seen
	o.Batch = batch.Policy{Tokens: 16 * 16, MaxWait: 100 * time.Millisecond, FixedShapes: true}
	p := open(t, o)
	atStart := seen.Load()
	expectTheToysAnswers(t, toyPosts(), stream(t, p, toyPosts()...))
	if atStart != 2 || seen.Load() != 2 {
		t.Errorf("%d batches did not fit at the start, and %d in all", atStart, seen.Load())
	}
}

package inference

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/internal/task"
)

func TestEachTierIsChargedOnlyForTheSequencesThatReachIt(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(modeltest.Toy())); err != nil {
		t.Fatal(err)
	}
	modeltest.EditManifest(t, dir, func(m *bundle.Manifest) {
		screen := m.Members[0]
		screen.Weight, screen.Tier, screen.Cut = 0, 1, 0.5
		m.Members = append(m.Members, screen)
	})
	texts := slices.Repeat([]string{"The river town bread window.", "The vile crook market stone.", "The garden.", "The morning train."}, 5)
	forGPU := batch.Policy{Tokens: 1024, FixedShapes: true}
	for _, policy := range []batch.Policy{{Tokens: 256}, forGPU, forGPU.ForPacked()} {
		e, err := Open(Config{Models: []string{dir}, Library: modeltest.Runtime(), Workers: 2, Batch: policy, MaxTokens: math.MaxInt}, nil)
		if err != nil {
			t.Fatal(err)
		}
		demands, err := e.findDemands(t.Context(), task.Options{}, texts)
		byTier := map[int]int{}
		for member, d := range demands {
			byTier[member.Tier] = len(d)
		}
		if err != nil || byTier[1] != 20 || byTier[0] != 5 {
			t.Errorf("%+v: the screen got %d sequences and the ensemble %d; %v", policy, byTier[1], byTier[0], err)
		}
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestTheCeilingsBatchesAreFullAndShareTokensAsTheDemandDoes(t *testing.T) {
	of := func(count, tokens int) demand {
		return slices.Repeat(demand{model.Sequence{IDs: make([]int32, tokens)}}, count)
	}
	pick, byWidth := slices.Concat(of(24, 8), of(1, 64)).batches(batch.Policy{Tokens: 256}), map[int]int{}
	for n := range int64(100) {
		b := pick(n)
		if byWidth[b.shape.Width]++; b.sequences.tokens() != 256 || len(b.sequences) != b.shape.Sequences {
			t.Fatalf("%d sequences in %+v", len(b.sequences), b.shape)
		}
	}
	if byWidth[64] < 24 || byWidth[64] > 26 {
		t.Errorf("a quarter of the tokens got %d of 100 batches", byWidth[64])
	}
}

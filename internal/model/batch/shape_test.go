package batch_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/suasion/suasion/internal/model/batch"
)

var forCPU, forGPU = batch.Policy{Tokens: 256, RunCost: 20}, batch.Policy{Tokens: 16384, FixedShapes: true}

func TestOnACPUNoShapeIsRounded(t *testing.T) {
	if shape := forCPU.Shape(3, forCPU.Width(37)); shape != (batch.Shape{Sequences: 3, Width: 37}) || forCPU.Shapes(128) != nil {
		t.Errorf("got %+v", shape)
	}
}

func TestEveryBatchHasOneOfAFewShapesThatAreKnownBeforehand(t *testing.T) {
	for _, window := range []int{48, 100, 128, 512} {
		shapes := forGPU.Shapes(window)
		if len(shapes) > 70 {
			t.Errorf("window %d has %d shapes", window, len(shapes))
		}
		for tokens := 1; tokens <= window; tokens++ {
			width := forGPU.Width(tokens)
			for sequences := 1; sequences*width <= forGPU.Tokens; sequences++ {
				shape := forGPU.Shape(sequences, width)
				if shape.Sequences < sequences || width < tokens || width > max(16, tokens*3/2) || shape.Sequences*width > forGPU.Tokens || !slices.Contains(shapes, shape) {
					t.Fatalf("%d sequences of %d tokens get %+v", sequences, tokens, shape)
				}
			}
		}
	}
}

func TestShrinkingHalvesLaterBatches(t *testing.T) {
	queue := batch.NewQueue[int, int](forGPU)
	for _, sequences := range []int{512, 512, 16} { // two at once, and a small one beside them
		queue.Shrink(batch.Shape{Sequences: sequences, Width: 32})
	}
	var flow batch.Flow
	for sequence := range 1000 {
		queue.Put(&flow, 0, 30, sequence)
	}
	if cut, err := queue.Take(t.Context()); err != nil || len(cut.Sequences) != 256 {
		t.Errorf("got %d sequences, %v", len(cut.Sequences), err)
	}
}

// onGPU is a model of a GPU's cost: much for a batch, and little for a token.
func onGPU(shape batch.Shape) time.Duration {
	return time.Millisecond + time.Duration(shape.Sequences*shape.Width)*time.Microsecond
}

// onCPU is a model of a core's cost: a run takes as long as twenty tokens do.
func onCPU(shape batch.Shape) time.Duration {
	return time.Duration(20+shape.Sequences*shape.Width) * 50 * time.Microsecond
}

type outcome struct {
	// share is of the rate that no padding and no cost for a run would give.
	part, padding float64
	longestWait   time.Duration
}

func simulatePosts(t *testing.T, policy batch.Policy, cost func(batch.Shape) time.Duration, count int, pause time.Duration) (o outcome) {
	rng, sequences, tokens := rand.New(rand.NewPCG(1, 2)), make([]*sequence, count), 0
	for i := range sequences {
		sequences[i] = &sequence{tokens: min(128, 3+int(25*math.Exp(0.6*rng.NormFloat64()))), pause: pause}
		tokens += sequences[i].tokens
	}
	batches, started := simulate(t, policy, 1, cost, sequences)
	computed := 0
	for b, cut := range batches {
		computed += policy.Shape(len(cut.Sequences), cut.Width).Sequences * cut.Width
		o.longestWait = max(o.longestWait, started[b].Sub(cut.Sequences[0].arrived))
	}
	o.part = cost(batch.Shape{Sequences: 1, Width: tokens}).Seconds() / started[len(started)-1].Sub(started[0]).Seconds()
	o.padding = 1 - float64(tokens)/float64(computed)
	t.Logf("%+v, a post every %v: %+v", policy, pause, o)
	return o
}

func TestThePolicyForAGPUSuitsItsCosts(t *testing.T) {
	if o := simulatePosts(t, forGPU, onGPU, 20_000, 0); o.part < 0.7 {
		t.Errorf("a backlog ran at %.2f of the best rate", o.part)
	}
	if o := simulatePosts(t, forCPU, onGPU, 20_000, 0); o.part > 0.25 {
		t.Errorf("the policy for a CPU reaches %.2f, so the model of costs is not a GPU's", o.part)
	}
	if o := simulatePosts(t, forGPU, onGPU, 5000, 100*time.Microsecond); o.longestWait > 30*time.Millisecond {
		t.Errorf("at 10,000 posts a second, one waited %v", o.longestWait)
	}
}

func TestOnACPUMixingWidthsShortensWaitsForLittlePadding(t *testing.T) {
	unmixed := batch.Policy{Tokens: forCPU.Tokens}
	if o := simulatePosts(t, forCPU, onCPU, 800, 0); o.padding > 0.03 || o.part <= simulatePosts(t, unmixed, onCPU, 800, 0).part {
		t.Errorf("a backlog: %+v", o)
	}
	const pause = 2300 * time.Microsecond
	if o := simulatePosts(t, forCPU, onCPU, 3000, pause); 2*o.longestWait > simulatePosts(t, unmixed, onCPU, 3000, pause).longestWait {
		t.Errorf("a steady load: %+v", o)
	}
}

func TestPackedGraphsGetNoFillerSequencesAndShorterWaits(t *testing.T) {
	packed := forGPU.ForPacked()
	if shape := packed.Shape(3, 32); shape.Sequences != 3 || !slices.Equal(packed.Shapes(128), forGPU.Shapes(128)) || forCPU.ForPacked() != forCPU {
		t.Errorf("got %+v, and %+v to warm", shape, packed.Shapes(128))
	}
	// This charges for padding in full, which a packed graph's layers do not.
	const pause = 100 * time.Microsecond
	if o := simulatePosts(t, packed, onGPU, 5000, pause); o.longestWait >= simulatePosts(t, forGPU, onGPU, 5000, pause).longestWait {
		t.Errorf("at 10,000 posts a second: %+v", o)
	}
	if o := simulatePosts(t, packed, onGPU, 20_000, 0); o.part < 0.7 {
		t.Errorf("a backlog ran at %.2f of the best rate", o.part)
	}
}

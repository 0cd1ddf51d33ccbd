package batch_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/suasion/suasion/pipeline/batch"
)

var forCPU, forGPU = batch.Policy{Tokens: 256}, batch.Policy{Tokens: 16384, Buckets: true}

func TestOnACPUNothingIsPadded(t *testing.T) {
	if shape := forCPU.Shape(3, forCPU.Width(37)); shape != (batch.Shape{Rows: 3, Width: 37}) || forCPU.Shapes(128) != nil {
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
			for rows := 1; rows*width <= forGPU.Tokens; rows++ {
				shape := forGPU.Shape(rows, width)
				if shape.Rows < rows || width < tokens || width > max(16, tokens*3/2) || shape.Rows*width > forGPU.Tokens || !slices.Contains(shapes, shape) {
					t.Fatalf("%d rows of %d tokens get %+v", rows, tokens, shape)
				}
			}
		}
	}
}

func TestShrinkingHalvesLaterBatches(t *testing.T) {
	queue := batch.NewQueue[int, int](forGPU)
	for _, rows := range []int{512, 512, 16} { // two at once, and a small one beside them
		queue.Shrink(batch.Shape{Rows: rows, Width: 32})
	}
	for row := range 1000 {
		queue.Put(0, 30, row)
	}
	if cut, err := queue.Take(t.Context()); err != nil || len(cut.Rows) != 256 {
		t.Errorf("got %d rows, %v", len(cut.Rows), err)
	}
}

// onGPU is a model of a GPU's cost: much for a batch, and little for a token.
func onGPU(shape batch.Shape) time.Duration {
	return time.Millisecond + time.Duration(shape.Rows*shape.Width)*time.Microsecond
}

func TestThePolicyForAGPUSuitsItsCosts(t *testing.T) {
	// posts gives the share of a simulated GPU's best rate, and the longest wait.
	posts := func(policy batch.Policy, count int, pause time.Duration) (share float64, longest time.Duration) {
		rng, rows, tokens := rand.New(rand.NewPCG(1, 2)), make([]*row, count), 0
		for i := range rows {
			rows[i] = &row{tokens: min(128, 3+int(25*math.Exp(0.6*rng.NormFloat64()))), pause: pause}
			tokens += rows[i].tokens
		}
		batches, started := simulate(t, policy, 1, onGPU, rows)
		computed := 0
		for b, cut := range batches {
			computed += policy.Shape(len(cut.Rows), cut.Width).Rows * cut.Width
			longest = max(longest, started[b].Sub(cut.Rows[0].arrived))
		}
		t.Logf("%+v, a post every %v: %.0f%% of the computed tokens are padding", policy, pause, 100-100*float64(tokens)/float64(computed))
		return float64(tokens) / float64(started[len(started)-1].Sub(started[0]).Microseconds()), longest
	}
	if share, _ := posts(forGPU, 20_000, 0); share < 0.7 {
		t.Errorf("a backlog ran at %.2f of the best rate", share)
	}
	if share, _ := posts(forCPU, 20_000, 0); share > 0.25 {
		t.Errorf("the policy for a CPU reaches %.2f, so the model of costs is not a GPU's", share)
	}
	if _, longest := posts(forGPU, 5000, 100*time.Microsecond); longest > 30*time.Millisecond {
		t.Errorf("at 10,000 posts a second, one waited %v", longest)
	}
}

package batch_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/suasion/suasion/internal/model/batch"
)

var forCPU, forGPU = batch.Policy{Tokens: 256, RunCost: 20}, batch.Policy{Tokens: 16384, Buckets: true}

func TestOnACPUNoShapeIsRounded(t *testing.T) {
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

// onCPU is a model of a core's cost: a run takes as long as twenty tokens do.
func onCPU(shape batch.Shape) time.Duration {
	return time.Duration(20+shape.Rows*shape.Width) * 50 * time.Microsecond
}

type outcome struct {
	// share is of the rate that no padding and no cost for a run would give.
	share, padding float64
	longestWait    time.Duration
}

func simulatePosts(t *testing.T, policy batch.Policy, cost func(batch.Shape) time.Duration, count int, pause time.Duration) (o outcome) {
	rng, rows, tokens := rand.New(rand.NewPCG(1, 2)), make([]*row, count), 0
	for i := range rows {
		rows[i] = &row{tokens: min(128, 3+int(25*math.Exp(0.6*rng.NormFloat64()))), pause: pause}
		tokens += rows[i].tokens
	}
	batches, started := simulate(t, policy, 1, cost, rows)
	computed := 0
	for b, cut := range batches {
		computed += policy.Shape(len(cut.Rows), cut.Width).Rows * cut.Width
		o.longestWait = max(o.longestWait, started[b].Sub(cut.Rows[0].arrived))
	}
	o.share = cost(batch.Shape{Rows: 1, Width: tokens}).Seconds() / started[len(started)-1].Sub(started[0]).Seconds()
	o.padding = 1 - float64(tokens)/float64(computed)
	t.Logf("%+v, a post every %v: %+v", policy, pause, o)
	return o
}

func TestThePolicyForAGPUSuitsItsCosts(t *testing.T) {
	if o := simulatePosts(t, forGPU, onGPU, 20_000, 0); o.share < 0.7 {
		t.Errorf("a backlog ran at %.2f of the best rate", o.share)
	}
	if o := simulatePosts(t, forCPU, onGPU, 20_000, 0); o.share > 0.25 {
		t.Errorf("the policy for a CPU reaches %.2f, so the model of costs is not a GPU's", o.share)
	}
	if o := simulatePosts(t, forGPU, onGPU, 5000, 100*time.Microsecond); o.longestWait > 30*time.Millisecond {
		t.Errorf("at 10,000 posts a second, one waited %v", o.longestWait)
	}
}

func TestOnACPUMixingWidthsShortensWaitsForLittlePadding(t *testing.T) {
	unmixed := batch.Policy{Tokens: forCPU.Tokens}
	if o := simulatePosts(t, forCPU, onCPU, 800, 0); o.padding > 0.03 || o.share <= simulatePosts(t, unmixed, onCPU, 800, 0).share {
		t.Errorf("a backlog: %+v", o)
	}
	const pause = 2300 * time.Microsecond
	if o := simulatePosts(t, forCPU, onCPU, 3000, pause); 2*o.longestWait > simulatePosts(t, unmixed, onCPU, 3000, pause).longestWait {
		t.Errorf("a steady load: %+v", o)
	}
}

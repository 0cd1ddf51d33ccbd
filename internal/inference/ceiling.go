package inference

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/task"
)

// postsAtOnce is enough to fill a GPU's batches while MeasureCeiling finds what each member gets.
const postsAtOnce = 1024

// MeasureCeiling gives the posts a second that the graphs alone could take: on full, ready-made batches, with
// nothing else to do. It first scores the texts, so that a member is charged only for the sequences that
// reach it, past the screens and where there are spans to find. It then times the members for about window in all.
func MeasureCeiling(ctx context.Context, config Config, options task.Options, texts []string, window time.Duration) (rate float64, err error) {
	e, err := Open(config, nil)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	demands, err := e.findDemands(ctx, options, texts)
	if err != nil {
		return 0, err
	}
	if len(demands) == 0 {
		return 0, errors.New("no task applies to any of the texts")
	}
	var seconds float64
	for member, d := range demands {
		tokensPerSecond, err := e.timeMember(ctx, member, d, window/time.Duration(len(demands)))
		if err != nil {
			return 0, err
		}
		seconds += float64(d.tokens()) / tokensPerSecond
	}
	return float64(len(texts)) / seconds, nil
}

// demand is the sequences that one member was given.
type demand []model.Sequence

func (d demand) tokens() (tokens int) {
	for _, sequence := range d {
		tokens += len(sequence.IDs)
	}
	return tokens
}

func (e *Engine) findDemands(ctx context.Context, options task.Options, texts []string) (map[*model.Member]demand, error) {
	var mu sync.Mutex
	demands := map[*model.Member]demand{}
	e.onQueued = func(member *model.Member, sequence model.Sequence) {
		mu.Lock()
		defer mu.Unlock()
		demands[member] = append(demands[member], sequence)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(postsAtOnce)
	for _, text := range texts {
		group.Go(func() error {
			post, err := task.NewPost(text, nil)
			if err == nil {
				applying := e.models.Tasks.Where(func(t *task.Task) bool { return t.Applies(post, options) })
				_, err = e.Predict(ctx, &batch.Flow{}, e.models, post, applying)
			}
			return err
		})
	}
	return demands, group.Wait()
}

// fullBatch is as many sequences of one width as the policy allows.
type fullBatch struct {
	sequences demand
	shape     batch.Shape
}

// batches gives a function that picks the nth batch. Widths come up in proportion to their tokens,
// and evenly from the first pick on, as the fractions of multiples of the golden ratio do.
func (d demand) batches(policy batch.Policy) func(n int64) fullBatch {
	byWidth := map[int]demand{}
	for _, sequence := range d {
		width := policy.Width(len(sequence.IDs))
		byWidth[width] = append(byWidth[width], sequence)
	}
	var batches []fullBatch
	var ends []int // the running total of the widths' tokens
	total := 0
	for _, width := range slices.Sorted(maps.Keys(byWidth)) {
		sequences, capacity := byWidth[width], policy.Capacity(width)
		filled := slices.Repeat(sequences, capacity/len(sequences)+1)[:capacity]
		total += sequences.tokens()
		batches, ends = append(batches, fullBatch{filled, batch.Shape{Sequences: capacity, Width: width}}), append(ends, total)
	}
	return func(n int64) fullBatch {
		_, fraction := math.Modf(float64(n) * math.Phi)
		i, _ := slices.BinarySearch(ends, 1+int(fraction*float64(total)))
		return batches[i]
	}
}

// timeMember keeps every worker busy for the window, and for one batch at least. It gives their tokens a second.
func (e *Engine) timeMember(ctx context.Context, member *model.Member, d demand, window time.Duration) (rate float64, _ error) {
	pick, rates := d.batches(e.models.policy), make([]float64, len(e.crew))
	var picked atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for i, w := range e.crew {
		group.Go(func() (err error) {
			tokens, started := 0, time.Now()
			for err == nil && (tokens == 0 || time.Since(started) < window) {
				b := pick(picked.Add(1))
				w.share(func() { _, err = member.Run(w.device, b.sequences, b.shape) })
				tokens, err = tokens+b.sequences.tokens(), errors.Join(err, ctx.Err())
			}
			rates[i] = float64(tokens) / time.Since(started).Seconds()
			return err
		})
	}
	err := group.Wait()
	for _, each := range rates {
		rate += each
	}
	return rate, err
}

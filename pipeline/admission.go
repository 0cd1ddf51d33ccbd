package pipeline

import (
	"context"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/pipeline/internal/extract"
)

// A weight estimates work, in bytes of prose.
const (
	// A lane holds this much for each worker, or the second for each token of a batch if
	// that is more. It is enough to fill batches, and little enough to finish within a drain.
	laneWeightPerWorker, laneWeightPerToken = 32 << 10, 32
	// tokenWeight is about the bytes of one token.
	tokenWeight = 4
	// heldBytesPerWeight charges a window a little for the bytes that are only held.
	heldBytesPerWeight = 16
	// leastWeight bounds the number of tiny records in flight.
	leastWeight = 128
	// The heaviest records of the first two lanes: a post, and an essay.
	postWeight, essayWeight = 2 << 10, 32 << 10
)

// admission bounds the work in flight over all streams. Posts, essays and heavier records
// have a lane each, so none waits for a much heavier one to finish. A stream has one record
// waiting at most, so the streams take turns in each lane.
type admission struct {
	laneWeight             int64
	posts, essays, longest *semaphore.Weighted
	// busyStreams counts those that hold a record.
	busyStreams atomic.Int64
}

func newAdmission(config inference.Config) *admission {
	size := int64(config.Workers * max(laneWeightPerWorker, laneWeightPerToken*config.Batch.Tokens))
	return &admission{laneWeight: size, posts: semaphore.NewWeighted(size), essays: semaphore.NewWeighted(size), longest: semaphore.NewWeighted(size)}
}

// admit waits for room in the record's lane. The caller releases it when the record's work is done.
func (a *admission) admit(ctx context.Context, weight int64) (release func(), err error) {
	lane := a.longest
	if weight <= postWeight {
		lane = a.posts
	} else if weight <= essayWeight {
		lane = a.essays
	}
	weight = min(weight, a.laneWeight)
	return func() { lane.Release(weight) }, lane.Acquire(ctx, weight)
}

// window bounds the records that one stream holds, from their admission until their results
// are taken. Finished ones can wait long, behind a heavy record or for a blocked output, so
// they take nothing from the lanes. The more streams are busy, the less each may hold.
type window struct {
	shared *admission
	held   atomic.Int64
	freed  chan struct{}
}

func (a *admission) newWindow() *window { return &window{shared: a, freed: make(chan struct{}, 1)} }

// awaitRoom returns when the stream may take another record. One that holds none always may.
func (w *window) awaitRoom(ctx context.Context) error {
	for w.held.Load()*max(1, w.shared.busyStreams.Load()) >= 2*w.shared.laneWeight {
		if _, _, err := receive(ctx, w.freed); err != nil {
			return err
		}
	}
	return nil
}

func (w *window) hold(weight int64) {
	if w.held.Add(weight) == weight {
		w.shared.busyStreams.Add(1)
	}
}

func (w *window) free(weight int64) {
	if weight > 0 && w.held.Add(-weight) == 0 {
		w.shared.busyStreams.Add(-1)
	}
	select {
	case w.freed <- struct{}{}:
	default:
	}
}

// close frees what a cancelled stream still holds.
func (w *window) close() { w.free(w.held.Load()) }

// weigh estimates a post's work.
func weigh(post extract.Post) int64 {
	weight := weighText(post.Text)
	if post.Previous != nil {
		weight += weight + len(*post.Previous)
	}
	if c := post.Clarification; c != nil {
		weight += c.Bytes() * len(c.Fillers)
	}
	return int64(max(weight, leastWeight))
}

// weighText counts a whole token for each sign, line break and letter beyond ASCII, and for each that NFKC adds.
func weighText(s string) (weight int) {
	for i, r := range s {
		switch {
		case r >= utf8.RuneSelf:
			weight += tokenWeight * max(1, utf8.RuneCount(norm.NFKC.PropertiesString(s[i:]).Decomposition()))
		case r == ' ' || unicode.IsLetter(r):
			weight++
		default:
			weight += tokenWeight
		}
	}
	return weight
}

package consumer

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// A broker holds a fetch that has nothing to return for longWait. Such a fetch cannot be
	// added to, so when longPolls of them are out, the other partitions poll for briefWait.
	longPolls           = 2
	longWait, briefWait = time.Second, 10 * time.Millisecond
	// idleFetchInterval paces a broker that answers "nothing" without waiting.
	idleFetchInterval = 50 * time.Millisecond
	// gatherPause lets the partitions of the last response come back and share the next
	// request. It grows with their number, as the cost of a request does.
	gatherPause, gatherPauseEach = 500 * time.Microsecond, 30 * time.Microsecond
	// offsetLookups may be out to a broker at once.
	offsetLookups = 2
)

// broker fetches for all the partitions that read from one broker, over a fixed
// number of connections. Partitions with a backlog have one to themselves, so they
// never wait for a poll.
type broker struct {
	*fetcher
	id               int32
	behind, caughtUp chan *ask
	lookups          *semaphore.Weighted
	// throttledUntil is when the broker's quota allows the next fetch.
	throttledUntil atomic.Pointer[time.Time]
}

func (f *fetcher) startBroker(id int32) *broker {
	b := &broker{fetcher: f, id: id, behind: make(chan *ask), caughtUp: make(chan *ask), lookups: semaphore.NewWeighted(offsetLookups)}
	f.tasks.Go(b.catchUp)
	f.tasks.Go(b.poll)
	return b
}

// fetch returns the partition's part of the next request. The page may be empty at any time.
func (b *broker) fetch(ctx context.Context, a ask) page {
	a.answer = make(chan page, 1)
	queue := b.caughtUp
	if a.behind {
		queue = b.behind
	}
	for {
		select {
		case queue <- &a:
			queue = nil
		case fetched := <-a.answer:
			return fetched
		case <-ctx.Done():
			return page{err: ctx.Err()}
		}
	}
}

func (b *broker) catchUp() {
	for asks := b.gather(b.behind, 0); asks != nil; asks = b.gather(b.behind, 0) {
		b.request(asks, 0)
	}
}

func (b *broker) poll() {
	long := semaphore.NewWeighted(longPolls)
	for last := 0; ; {
		asks := b.gather(b.caughtUp, gatherPause+time.Duration(last)*gatherPauseEach)
		switch last = len(asks); {
		case asks == nil:
			return
		case long.TryAcquire(1):
			b.tasks.Go(func() {
				defer long.Release(1)
				b.request(asks, longWait)
			})
		default:
			b.request(asks, briefWait)
		}
	}
}

// gather takes all that ask until a request may be sent. It returns nil when the fetcher is closed.
func (b *broker) gather(queue <-chan *ask, pause time.Duration) (asks []*ask) {
	select {
	case first := <-queue:
		asks = append(asks, first)
	case <-b.lifetime.Done():
		return nil
	}
	for pause = max(pause, b.throttle()); pause > 0; pause = b.throttle() {
		if !sleep(b.lifetime, pause) {
			return nil
		}
	}
	for {
		select {
		case next := <-queue:
			asks = append(asks, next)
		default:
			return asks
		}
	}
}

func (b *broker) throttle() time.Duration {
	if until := b.throttledUntil.Load(); until != nil {
		return time.Until(*until)
	}
	return 0
}

func (b *broker) request(asks []*ask, wait time.Duration) {
	// Only the first partition with records gets a batch that is larger than it asked for, so they take turns.
	slices.SortFunc(asks, func(a, b *ask) int { return cmp.Or(a.servedAt.Compare(b.servedAt), a.partition.Compare(b.partition)) })
	started := time.Now()
	response, err := roundTrip(b.lifetime, b.cluster, b.id, newFetchRequest(asks, wait, b.rack()))
	if err == nil && throttleOf(response) > b.throttle() {
		b.throttledUntil.Store(new(time.Now().Add(throttleOf(response))))
	}
	pages := splitResponse(asks, b.id, response, err)
	if !slices.ContainsFunc(pages, func(p page) bool { return len(p.RecordBatches) > 0 || p.err != nil || p.redirected }) {
		sleep(b.lifetime, min(cmp.Or(wait, idleFetchInterval), idleFetchInterval)-time.Since(started))
	}
	for i, a := range asks {
		a.answer <- pages[i]
	}
}

package consumer

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"

	"github.com/suasion/suasion/internal/cluster"
)

const (
	// routeInterval is how often a partition checks its broker against the cached metadata.
	// A broker that no longer leads still answers fetches, even once it has fallen behind.
	routeInterval = time.Second
	// followerLifetime is how long a partition reads from a follower before it asks the leader again.
	followerLifetime = 5 * time.Minute
	// rackPause is how long no rack is named after a follower has failed, since the leader would name it again.
	rackPause = 30 * time.Second
)

// fetcher is what the readers of one generation share: the brokers and the memory budget.
type fetcher struct {
	cluster  *cluster.Cluster
	ownRack  string
	budget   *budget
	lifetime context.Context
	stop     context.CancelFunc
	tasks    sync.WaitGroup

	followerFailedAt atomic.Pointer[time.Time]
	mu               sync.Mutex
	brokers          map[int32]*broker
}

func newFetcher(ctx context.Context, c *cluster.Cluster, rack string) *fetcher {
	f := &fetcher{cluster: c, ownRack: rack, budget: newBudget(), brokers: map[int32]*broker{}}
	f.lifetime, f.stop = context.WithCancel(ctx)
	return f
}

// close may be called once no reader runs.
func (f *fetcher) close() {
	f.stop()
	f.tasks.Wait()
}

func (f *fetcher) broker(id int32) *broker {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.brokers[id] == nil {
		f.brokers[id] = f.startBroker(id)
	}
	return f.brokers[id]
}

func (f *fetcher) rack() string {
	if failed := f.followerFailedAt.Load(); failed != nil && time.Since(*failed) < rackPause {
		return ""
	}
	return f.ownRack
}

// replicas gives a partition's leader and in-sync replicas, from the cluster's cache.
func (f *fetcher) replicas(ctx context.Context, p cluster.Partition) (leader int32, inSync []int32, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := f.cluster.RoundTrip(ctx, &metadata.Request{TopicNames: []string{p.Topic}})
	if err != nil {
		return 0, nil, err
	}
	for _, topic := range response.(*metadata.Response).Topics {
		for _, partition := range topic.Partitions {
			if int(partition.PartitionIndex) == p.ID && partition.LeaderID >= 0 {
				return partition.LeaderID, partition.IsrNodes, nil
			}
		}
	}
	return 0, nil, kafka.LeaderNotAvailable
}

// listOffset takes turns with the leader's other partitions, which would otherwise open a connection each.
func (f *fetcher) listOffset(ctx context.Context, p cluster.Partition, which int64, isolation kafka.IsolationLevel) (int64, error) {
	leader, _, err := f.replicas(ctx, p)
	if err != nil {
		return 0, err
	}
	turns := f.broker(leader).lookups
	waiting, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := turns.Acquire(waiting, 1); err != nil {
		return 0, err
	}
	defer turns.Release(1)
	return f.cluster.ListOffset(ctx, p, which, isolation)
}

// route is the replica that one partition reads from: its leader, or the follower that the leader prefers for our rack.
type route struct {
	leader, replica     int32
	checkedAt, chosenAt time.Time
}

// fetch asks the route's replica, and keeps the route current.
func (f *fetcher) fetch(ctx context.Context, r *route, a ask) page {
	if time.Since(r.checkedAt) >= routeInterval {
		leader, inSync, err := f.replicas(ctx, a.partition)
		if err != nil {
			return page{err: err}
		}
		if leader != r.leader || !slices.Contains(inSync, r.replica) || time.Since(r.chosenAt) >= followerLifetime {
			r.replica = leader
		}
		r.leader, r.checkedAt = leader, time.Now()
	}

	fetched := f.broker(r.replica).fetch(ctx, a)
	switch {
	case fetched.redirected:
		r.replica, r.chosenAt = fetched.PreferredReadReplica, time.Now()
	case fetched.err != nil && r.replica != r.leader:
		// Only the leader can say that an offset is out of range.
		f.followerFailedAt.Store(new(time.Now()))
		*r = route{}
		return f.fetch(ctx, r, a)
	case fetched.err != nil:
		*r = route{}
	}
	return fetched
}

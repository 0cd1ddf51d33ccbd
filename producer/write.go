package producer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cluster"
)

// writer is a producer's connections, for one call of Publish. It shares them with
// nobody, because a broker mutes a connection that is over its quota, and because
// closing them keeps an abandoned request from being delivered later.
type writer struct {
	*Producer
	pool       *cluster.Cluster
	compressor kgo.Compressor
}

func (p *Producer) newWriter() (*writer, error) {
	compressor, err := newCompressor(cmp.Or(p.Compression, config.DefaultCompression))
	if err != nil {
		return nil, err
	}
	return &writer{Producer: p, pool: p.cluster.Fork(), compressor: compressor}, nil
}

func (w *writer) close() { w.pool.Close() }

// write returns once every message is acknowledged or has its refusal set.
func (w *writer) write(ctx context.Context, messages []*message) error {
	queues, err := w.route(ctx, messages)
	if err != nil {
		return err
	}
	return w.flush(ctx, queues)
}

func (w *writer) route(ctx context.Context, messages []*message) ([]*queue, error) {
	partitions := map[string][]int{}
	queues := map[cluster.Partition]*queue{}
	for _, m := range messages {
		if partitions[m.topic] == nil {
			err := cluster.Retry(ctx, w.log, "publishing to "+m.topic, func() error {
				count, err := w.pool.Partitions(ctx, m.topic)
				for id := range count {
					partitions[m.topic] = append(partitions[m.topic], id)
				}
				return err
			})
			if err != nil {
				return nil, err
			}
		}
		to := cluster.Partition{Topic: m.topic, ID: m.partition(partitions[m.topic])}
		if queues[to] == nil {
			queues[to] = &queue{to: to}
		}
		queues[to].add(m)
	}
	return slices.SortedFunc(maps.Values(queues), func(a, b *queue) int { return a.to.Compare(b.to) }), nil
}

// flush retries until the queues are empty. If it gives up, it fences what may still be on its way.
func (w *writer) flush(ctx context.Context, queues []*queue) error {
	if len(queues) == 0 {
		return nil
	}
	err := cluster.Retry(ctx, w.log, "publishing to "+w.topics.Task("*"), func() error { return w.attempt(ctx, queues) })
	for _, q := range queues {
		if q.sends > 0 {
			w.sequencer.fence(q.at.identity)
		}
	}
	return err
}

// attempt writes to all leaders side by side, until each queue is empty or has
// failed. Only a permanent failure interrupts the other leaders.
func (w *writer) attempt(ctx context.Context, queues []*queue) error {
	byLeader, err := w.byLeader(ctx, queues)
	if err != nil {
		return err
	}
	var transient error
	var first sync.Once
	leaders, ctx := errgroup.WithContext(ctx)
	for leader, queues := range byLeader {
		leaders.Go(func() error {
			err := w.writeToLeader(ctx, leader, queues)
			if err == nil || cluster.IsPermanent(err) {
				return err
			}
			first.Do(func() { transient = err })
			return nil
		})
	}
	if err := leaders.Wait(); err != nil {
		return err
	}
	return transient
}

func (w *writer) byLeader(ctx context.Context, queues []*queue) (map[int32][]*queue, error) {
	leaders := map[string]map[int]int32{}
	grouped := map[int32][]*queue{}
	for _, q := range queues {
		if q.done() {
			continue
		}
		if leaders[q.to.Topic] == nil {
			var err error
			if leaders[q.to.Topic], err = w.pool.Leaders(ctx, q.to.Topic); err != nil {
				return nil, err
			}
		}
		leader, ok := leaders[q.to.Topic][q.to.ID]
		if !ok {
			leader = -1
		}
		grouped[leader] = append(grouped[leader], q)
	}
	return grouped, nil
}

// writeToLeader sends one request at a time. A partition that fails waits for the next attempt, and the others go on.
func (w *writer) writeToLeader(ctx context.Context, leader int32, queues []*queue) (failure error) {
	for len(queues) > 0 {
		if err := w.throttle.wait(ctx, leader); err != nil {
			return err
		}
		sending, err := w.fillRequest(ctx, queues)
		if err != nil {
			return err
		}
		outcomes, err := w.send(ctx, leader, sending)
		if err != nil {
			return fmt.Errorf("%s: %w", sending[0].to, err)
		}
		queues = queues[len(sending):]
		for i, q := range sending {
			switch err := w.settle(q, outcomes[i]); {
			case cluster.IsPermanent(err):
				return fmt.Errorf("%s: %w", q.to, err)
			case err != nil:
				failure = fmt.Errorf("%s: %w", q.to, err)
			case !q.done():
				queues = append(queues, q)
			}
		}
	}
	return failure
}

package producer

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

// RollKey is the key of the tombstones that RollSegments writes. They delete no post.
const RollKey = "suasion-roll-segment"

const shortestRollPause, longestRollPause = time.Second, 10 * time.Minute

// RollSegments lets tombstones erase on quiet partitions, until ctx ends. Kafka
// never compacts the newest segment, and closes it only at a write that comes
// max.compaction.lag.ms after its first. So a partition that has been quiet for that
// long gets one more tombstone, and every tombstone erases within about twice the lag.
// Topics with no such lag, or whose settings cannot be read, are left alone.
func RollSegments(ctx context.Context, c *cluster.Cluster, topics Topics, names []string, log *zap.Logger) {
	r := roller{out: New(c, topics, log), rolledAt: map[cluster.Partition]int64{}}
	for {
		pause := longestRollPause
		configs, _ := c.Configs(ctx, names...) // the start-up has warned of that
		for topic, has := range configs {
			if lag := has.CompactionLag(); lag != cluster.Forever && topic != topics.Dead() {
				pause = min(pause, lag/2)
				if err := r.roll(ctx, topic, lag); err != nil && ctx.Err() == nil {
					log.Warn("cannot close quiet segments for compaction; will try again", zap.String("topic", topic), zap.Error(err))
				}
			}
		}
		select {
		case <-time.After(max(pause, shortestRollPause)):
		case <-ctx.Done():
			return
		}
	}
}

type roller struct {
	// out is not the producer of results, so that neither waits for the other.
	out *Producer
	// rolledAt is the offset of the last tombstone that this process added to each partition.
	rolledAt map[cluster.Partition]int64
}

func (r roller) roll(ctx context.Context, topic string, lag time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, longestRollPause)
	defer cancel()
	count, unread := r.out.cluster.Partitions(ctx, topic)
	var queues []*queue
	ends := map[cluster.Partition]int64{}
	for id := range count {
		p := cluster.Partition{Topic: topic, ID: id}
		end, due, err := r.due(ctx, p, lag)
		if unread = cmp.Or(unread, err); due {
			q, source := &queue{to: p}, record.Source{Topic: topic, Partition: id, Offset: end}
			q.add(&message{topic: topic, source: source, key: []byte(RollKey), headers: sourceHeaders(source)})
			queues, ends[p] = append(queues, q), end
		}
	}

	w, err := r.out.newWriter()
	if err != nil {
		return err
	}
	defer w.close()
	if err := w.flush(ctx, queues); err != nil {
		return err
	}
	maps.Copy(r.rolledAt, ends)
	return unread
}

// due reports whether a partition holds messages, and none from the last lag.
func (r roller) due(ctx context.Context, p cluster.Partition, lag time.Duration) (end int64, due bool, err error) {
	list := func(which int64) int64 {
		offset, failure := r.out.cluster.ListOffset(ctx, p, which, kafka.ReadUncommitted)
		err = cmp.Or(err, failure)
		return offset
	}
	// The end comes first, so that a write in between counts as recent.
	end = list(kafka.LastOffset)
	if last, ok := r.rolledAt[p]; err != nil || ok && end == last+1 {
		return end, false, err
	}
	due = list(time.Now().Add(-lag).UnixMilli()) < 0 && list(kafka.FirstOffset) < end
	return end, due && err == nil, err
}

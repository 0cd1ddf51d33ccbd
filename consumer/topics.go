package consumer

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
)

const topicCheckInterval = time.Second

// topicWatch notices added partitions and deleted topics.
type topicWatch struct {
	cluster *cluster.Cluster
	log     *zap.Logger
	// partitions is counted before each join, so the assignment covers at least these.
	partitions map[string]int
}

// watchTopics waits until Kafka answers, and fails if a topic is missing.
func watchTopics(ctx context.Context, c *cluster.Cluster, topics []string, log *zap.Logger) (*topicWatch, error) {
	w := &topicWatch{cluster: c, log: log, partitions: map[string]int{}}
	return w, cluster.Retry(ctx, log, "checking the input topics", func() error {
		if err := c.RequireTopics(ctx, topics...); err != nil {
			return err
		}
		for _, topic := range topics {
			count, err := c.Partitions(ctx, topic)
			if err != nil {
				return err
			}
			w.partitions[topic] = count
		}
		return nil
	})
}

// awaitChange returns nil when partitions were added or ctx has ended, and an
// error when a topic is gone. Outages are left for the fetchers to report.
func (w *topicWatch) awaitChange(ctx context.Context) error {
	for sleep(ctx, topicCheckInterval) {
		for topic, known := range w.partitions {
			count, err := w.cluster.Partitions(ctx, topic)
			if cluster.IsPermanent(err) {
				return err
			}
			if count > known {
				w.log.Info("partitions were added", zap.String("topic", topic), zap.Int("partitions", count))
				w.partitions[topic] = count
				return nil
			}
		}
	}
	return nil
}

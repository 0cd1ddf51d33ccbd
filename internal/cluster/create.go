package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

const (
	createTimeout = time.Minute
	brokerDefault = -1
)

// CreateTopics makes those of the topics that are missing, with the broker's
// default replication factor, and returns once they can be used. Existing
// topics are left as they are, so several processes may race to call it.
func (c *Cluster) CreateTopics(ctx context.Context, partitions int, topics ...string) error {
	if partitions < 1 || partitions > math.MaxInt32 {
		return fmt.Errorf("a topic cannot have %d partitions", partitions)
	}
	// Asking first spares an account that may not create topics from a refusal.
	err := c.RequireTopics(ctx, topics...)
	missing, ok := errors.AsType[*MissingTopicsError](err)
	if !ok {
		return err
	}
	err = RetryFor(ctx, createTimeout, "creating topics", func(ctx context.Context) error {
		return c.create(ctx, partitions, missing.Topics)
	})
	if err != nil {
		return err
	}
	return RetryFor(ctx, createTimeout, "waiting for the new topics", func(ctx context.Context) error {
		return c.checkLeaders(ctx, topics)
	})
}

func (c *Cluster) create(ctx context.Context, partitions int, topics []string) error {
	var request kafka.CreateTopicsRequest
	for _, topic := range topics {
		request.Topics = append(request.Topics, kafka.TopicConfig{Topic: topic, NumPartitions: partitions, ReplicationFactor: brokerDefault})
	}
	response, err := c.Client().CreateTopics(ctx, &request)
	if err != nil {
		return err
	}
	for _, topic := range topics {
		if err := response.Errors[topic]; err != nil && !errors.Is(err, kafka.TopicAlreadyExists) {
			return fmt.Errorf("topic %q: %w", topic, err)
		}
	}
	return nil
}

// checkLeaders asks the pool's cache and every bootstrap broker that is up,
// since each learns of a new topic in its own time.
func (c *Cluster) checkLeaders(ctx context.Context, topics []string) error {
	cached, err := c.RoundTrip(ctx, &metadata.Request{TopicNames: topics})
	if err != nil {
		return err
	}
	views := []*metadata.Response{cached.(*metadata.Response)}
	for _, address := range c.brokers {
		if view, err := c.metadataFrom(ctx, address, topics); err == nil {
			views = append(views, view)
		}
	}
	for _, view := range views {
		for _, topic := range view.Topics {
			led := len(topic.Partitions) > 0
			for _, partition := range topic.Partitions {
				led = led && partition.LeaderID >= 0
			}
			if !led {
				return fmt.Errorf("topic %q has no leader yet", topic.Name)
			}
		}
	}
	return nil
}

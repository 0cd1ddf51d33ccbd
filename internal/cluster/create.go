package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"
	"golang.org/x/sync/errgroup"
)

const (
	createTimeout = time.Minute
	brokerDefault = -1
)

// CreateTopics makes the topics, with the broker's default replication factor, and
// returns once they can be used. Each topic's settings are given with the most
// important first, and those that the cluster refuses are left out. Existing topics
// are left as they are, so several processes may race to call it.
func (c *Cluster) CreateTopics(ctx context.Context, partitions int, topics map[string][]kafka.ConfigEntry) error {
	if partitions < 1 || partitions > math.MaxInt32 {
		return fmt.Errorf("a topic cannot have %d partitions", partitions)
	}
	names := slices.Sorted(maps.Keys(topics))
	// Asking first spares an account that may not create topics from a refusal.
	missing, err := c.MissingTopics(ctx, names...)
	if len(missing) == 0 {
		return err
	}
	// Side by side, since kafka-go waits for each new topic to reach its cache.
	creations, creating := errgroup.WithContext(ctx)
	for _, topic := range missing {
		creations.Go(func() error {
			return RetryFor(creating, createTimeout, "creating topics", func(ctx context.Context) error {
				return c.create(ctx, topic, partitions, topics[topic])
			})
		})
	}
	if err := creations.Wait(); err != nil {
		return err
	}
	return RetryFor(ctx, createTimeout, "waiting for the new topics", func(ctx context.Context) error {
		return c.checkLeaders(ctx, names)
	})
}

// MissingTopics lists those of the topics that do not exist. Unlike RequireTopics it
// retries, since a broker may be slow to answer while other processes create topics.
func (c *Cluster) MissingTopics(ctx context.Context, topics ...string) ([]string, error) {
	err := RetryFor(ctx, createTimeout, "looking for missing topics", func(ctx context.Context) error {
		return c.RequireTopics(ctx, topics...)
	})
	if missing, ok := errors.AsType[*MissingTopicsError](err); ok {
		return missing.Topics, nil
	}
	return nil, err
}

// create tries the subsets of the settings from the best down, as a refusal does not say which it is for.
func (c *Cluster) create(ctx context.Context, topic string, partitions int, settings []kafka.ConfigEntry) error {
	for subset := 1<<len(settings) - 1; ; subset-- {
		config := kafka.TopicConfig{Topic: topic, NumPartitions: partitions, ReplicationFactor: brokerDefault}
		for i, setting := range settings {
			if subset&(1<<(len(settings)-1-i)) != 0 {
				config.ConfigEntries = append(config.ConfigEntries, setting)
			}
		}
		response, err := c.Client().CreateTopics(ctx, &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{config}})
		if err != nil {
			return err
		}
		switch err := response.Errors[topic]; {
		case err == nil, errors.Is(err, kafka.TopicAlreadyExists):
			return nil
		case subset == 0 || !errors.Is(err, kafka.InvalidConfiguration) && !errors.Is(err, kafka.PolicyViolation):
			return fmt.Errorf("topic %q: %w", topic, err)
		}
	}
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

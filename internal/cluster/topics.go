package cluster

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

// MissingTopicsError lists the required topics that do not exist.
type MissingTopicsError struct {
	Brokers []string
	Topics  []string
}

func (e *MissingTopicsError) Error() string {
	names := make([]string, len(e.Topics))
	for i, topic := range e.Topics {
		names[i] = strconv.Quote(topic)
	}
	format := "topics %s do not exist at %s: check the names, or create each with kafka-topics.sh --create --topic NAME"
	if len(names) == 1 {
		format = "topic %s does not exist at %s: check the name, or create it with kafka-topics.sh --create --topic NAME"
	}
	return fmt.Sprintf(format, strings.Join(names, ", "), strings.Join(e.Brokers, ","))
}

// RequireTopics checks that Kafka can be reached and that the topics exist.
// It tries once, takes seconds at most, and never causes a topic to be created.
// Missing topics give a *MissingTopicsError.
func (c *Cluster) RequireTopics(ctx context.Context, topics ...string) error {
	topics = slices.Compact(slices.Sorted(slices.Values(topics)))
	c.pool.covering(topics...)
	response, err := c.probe(ctx, topics)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return err
	}

	var missing []string
	for _, topic := range response.Topics {
		switch err := kafka.Error(topic.ErrorCode); {
		case err == kafka.UnknownTopicOrPartition:
			missing = append(missing, topic.Name)
		case IsPermanent(err):
			return fmt.Errorf("cannot use topic %q: %w", topic.Name, err)
		}
	}
	if len(missing) > 0 {
		return &MissingTopicsError{Brokers: c.Brokers(), Topics: missing}
	}
	return nil
}

// Partitions counts a topic's partitions. The count comes from a cache that is
// a few seconds old at most while Kafka is up, so it is cheap to ask often.
func (c *Cluster) Partitions(ctx context.Context, topic string) (int, error) {
	response, err := c.RoundTrip(ctx, &metadata.Request{TopicNames: []string{topic}})
	if err != nil {
		return 0, err
	}
	if count := len(response.(*metadata.Response).Topics[0].Partitions); count > 0 {
		return count, nil
	}
	// Only a fresh response tells a missing topic from one too new for the cache.
	if err := c.RequireTopics(ctx, topic); err != nil {
		return 0, err
	}
	return 0, fmt.Errorf("the partitions of topic %q are not known yet", topic)
}

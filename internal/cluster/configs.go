package cluster

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
)

const describeTimeout = 10 * time.Second

// Forever is the duration of a limit that is not set.
const Forever time.Duration = math.MaxInt64

// Configs holds the settings in force for a topic, by Kafka's names.
type Configs map[string]string

// Duration reads a setting in milliseconds. One that is absent or negative gives Forever.
func (c Configs) Duration(name string) time.Duration {
	ms, err := strconv.ParseInt(c[name], 10, 64)
	if err != nil || ms < 0 || ms >= Forever.Milliseconds() {
		return Forever
	}
	return time.Duration(ms) * time.Millisecond
}

// Retention is how long the topic keeps a record that nothing replaces.
func (c Configs) Retention() time.Duration {
	if !c.cleansUpBy("delete") {
		return Forever
	}
	return c.Duration("retention.ms")
}

// Compacted reports whether a later message for a key erases the earlier ones.
func (c Configs) Compacted() bool { return c.cleansUpBy("compact") }

// CompactionLag is the age at which a segment is closed by the next write, and then compacted.
func (c Configs) CompactionLag() time.Duration {
	if !c.Compacted() {
		return Forever
	}
	return c.Duration("max.compaction.lag.ms")
}

// MaxMessageBytes is the largest batch that the topic takes, if it says.
func (c Configs) MaxMessageBytes() (limit int, known bool) {
	limit, err := strconv.Atoi(c["max.message.bytes"])
	return limit, err == nil
}

func (c Configs) cleansUpBy(policy string) bool {
	return slices.Contains(strings.Split(strings.ToLower(strings.ReplaceAll(c["cleanup.policy"], " ", "")), ","), policy)
}

// Configs asks once for the topics' settings, which needs the DescribeConfigs
// permission. It returns those that it could read, also with an error.
func (c *Cluster) Configs(ctx context.Context, topics ...string) (map[string]Configs, error) {
	ctx, cancel := context.WithTimeout(ctx, describeTimeout)
	defer cancel()
	var request kafka.DescribeConfigsRequest
	for _, topic := range topics {
		request.Resources = append(request.Resources, kafka.DescribeConfigRequestResource{ResourceType: kafka.ResourceTypeTopic, ResourceName: topic})
	}
	response, err := c.Client().DescribeConfigs(ctx, &request)
	if err != nil {
		return nil, err
	}
	all := map[string]Configs{}
	for _, topic := range response.Resources {
		if topic.Error != nil {
			err = fmt.Errorf("topic %q: %w", topic.ResourceName, topic.Error)
			continue
		}
		all[topic.ResourceName] = Configs{}
		for _, entry := range topic.ConfigEntries {
			all[topic.ResourceName][entry.ConfigName] = entry.ConfigValue
		}
	}
	return all, err
}

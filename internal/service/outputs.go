package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/producer"
)

const (
	day = 24 * time.Hour
	// compactionLag makes a tombstone erase within a day: see producer.RollSegments.
	compactionLag = 6 * time.Hour
	// deadRetention bounds what no tombstone erases. Tombstones stay as long, so that
	// a redrive, or a reader that was away, still meets them.
	deadRetention = 7 * day
	// deadLetterHeaderBytes is room for what a dead letter adds to its record.
	deadLetterHeaderBytes = 4 << 10
	describeWait          = 15 * time.Second
)

// outputPolicy is what the input topics ask of the output topics.
type outputPolicy struct {
	dead string
	// inputs is empty if no input's settings can be read.
	inputs []cluster.Configs
}

func newOutputPolicy(settings config.Settings, configs map[string]cluster.Configs) outputPolicy {
	policy := outputPolicy{dead: producer.Topics{Prefix: settings.OutputPrefix}.Dead()}
	for _, topic := range settings.Topics {
		if input, ok := configs[topic]; ok {
			policy.inputs = append(policy.inputs, input)
		}
	}
	return policy
}

// retention is the shortest of the inputs'.
func (p outputPolicy) retention() time.Duration {
	shortest := cluster.Forever
	for _, input := range p.inputs {
		shortest = min(shortest, input.Retention())
	}
	return shortest
}

// configs gives an output topic's settings, the most important first. It keeps messages for no longer than atMost.
func (p outputPolicy) configs(topic string, atMost time.Duration) (entries []kafka.ConfigEntry) {
	set := func(name, value string) {
		entries = append(entries, kafka.ConfigEntry{ConfigName: name, ConfigValue: value})
	}
	retention := min(p.retention(), atMost)
	if topic == p.dead {
		retention = min(retention, deadRetention)
		set("cleanup.policy", "delete")
	} else {
		set("cleanup.policy", "compact,delete")
	}
	if len(p.inputs) > 0 {
		set("retention.ms", milliseconds(retention))
	}
	if topic != p.dead {
		set("max.compaction.lag.ms", milliseconds(compactionLag))
		set("delete.retention.ms", milliseconds(deadRetention))
	}
	// Retention deletes whole segments.
	set("segment.ms", milliseconds(max(time.Minute, min(retention, compactionLag))))
	return entries
}

// deadLetterBytes lets the dead-letter topic hold any record of the inputs.
func (p outputPolicy) deadLetterBytes() (entries []kafka.ConfigEntry) {
	largest := 0
	for _, input := range p.inputs {
		limit, _ := input.MaxMessageBytes()
		largest = max(largest, limit)
	}
	if largest == 0 {
		return nil
	}
	// A record may have been compressed better than its dead letter is, so a small limit is not followed.
	limit := min(max(largest, 1<<20)+deadLetterHeaderBytes, math.MaxInt32)
	return []kafka.ConfigEntry{{ConfigName: "max.message.bytes", ConfigValue: strconv.Itoa(limit)}}
}

func milliseconds(d time.Duration) string {
	if d == cluster.Forever {
		return "-1"
	}
	return strconv.FormatInt(d.Milliseconds(), 10)
}

// OutputConfigs gives each output topic's settings, for an input that has the brokers' defaults.
func OutputConfigs(prefix string, tasks []string) map[string]map[string]string {
	policy, topics := newOutputPolicy(config.Settings{OutputPrefix: prefix}, nil), map[string]map[string]string{}
	for _, topic := range OutputTopics(prefix, tasks) {
		topics[topic] = map[string]string{}
		for _, entry := range policy.configs(topic, cluster.Forever) {
			topics[topic][entry.ConfigName] = entry.ConfigValue
		}
	}
	return topics
}

// createOutputs makes the missing topics, with as many partitions as the first input has.
func createOutputs(ctx context.Context, c *cluster.Cluster, settings config.Settings, outputs []string) error {
	missing, err := c.MissingTopics(ctx, outputs...)
	if len(missing) == 0 {
		return err
	}
	var partitions int
	err = cluster.RetryFor(ctx, describeWait, "counting the input's partitions", func(ctx context.Context) (err error) {
		partitions, err = c.Partitions(ctx, settings.Topics[0])
		return err
	})
	if err != nil {
		return err
	}
	inputs := map[string]cluster.Configs{}
	// Without the inputs' settings retention is the brokers' default, and InspectOutputs says so.
	_ = cluster.RetryFor(ctx, describeWait, "reading the inputs' settings", func(ctx context.Context) error {
		read, err := c.Configs(ctx, settings.Topics...)
		maps.Copy(inputs, read)
		return err
	})
	policy := newOutputPolicy(settings, inputs)
	topics := map[string][]kafka.ConfigEntry{}
	for _, topic := range missing {
		if topics[topic] = policy.configs(topic, cluster.Forever); topic == policy.dead {
			topics[topic] = append(topics[topic], policy.deadLetterBytes()...)
		}
	}
	return c.CreateTopics(ctx, partitions, topics)
}

// InspectOutputs fails if results cannot be published, for a reason that is known
// beforehand. The warnings are about topics that would keep what the input has deleted.
func InspectOutputs(ctx context.Context, c *cluster.Cluster, settings config.Settings, outputs []string) (warnings []string, err error) {
	if _, _, err := c.NewProducerID(ctx); cluster.IsPermanent(err) {
		return nil, err
	}
	configs, unread := c.Configs(ctx, slices.Concat(settings.Topics, outputs)...)
	if unread != nil && !errors.Is(unread, kafka.UnknownTopicOrPartition) {
		warnings = append(warnings, fmt.Sprintf("cannot tell whether the output keeps deleted posts, or outlives the input; allow DescribeConfigs on the topics (%v)", unread))
	}
	policy := newOutputPolicy(settings, configs)
	for _, topic := range outputs {
		has, ok := configs[topic]
		if !ok {
			continue
		}
		if limit, known := has.MaxMessageBytes(); known && limit < producer.MinMessageBytes {
			err = cmp.Or(err, fmt.Errorf("topic %q has a max.message.bytes of %d, and needs at least %d; run: %s", topic, limit, producer.MinMessageBytes,
				alterCommand(settings, topic, []kafka.ConfigEntry{{ConfigName: "max.message.bytes", ConfigValue: "1048588"}})))
		}
		if faults := policy.faults(topic, has); len(faults) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s %s; run: %s", topic, strings.Join(faults, ", and "),
				alterCommand(settings, topic, policy.configs(topic, has.Retention()))))
		}
	}
	return warnings, err
}

func (p outputPolicy) faults(topic string, has cluster.Configs) (faults []string) {
	switch {
	case topic == p.dead:
		if has.Retention() == cluster.Forever {
			return []string{"keeps failed records for ever, deleted posts among them"}
		}
	case !has.Compacted():
		faults = append(faults, "is not compacted, so a tombstone erases nothing")
	case has.CompactionLag() == cluster.Forever:
		faults = append(faults, "has no max.compaction.lag.ms, so a tombstone may never erase")
	}
	if has.Retention() > p.retention() {
		faults = append(faults, "keeps messages for longer than the input does")
	}
	return faults
}

func alterCommand(settings config.Settings, topic string, entries []kafka.ConfigEntry) string {
	pairs := make([]string, len(entries))
	for i, e := range entries {
		if strings.Contains(e.ConfigValue, ",") {
			e.ConfigValue = "[" + e.ConfigValue + "]"
		}
		pairs[i] = e.ConfigName + "=" + e.ConfigValue
	}
	return fmt.Sprintf("kafka-configs.sh --bootstrap-server %s --alter --topic %s --add-config '%s'", settings.Brokers[0], topic, strings.Join(pairs, ","))
}

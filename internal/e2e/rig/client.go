package rig

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/e2e/audit"
)

// Client fills and inspects a cluster. It rides out faults, and ends the test on any other error.
type Client struct {
	Kafka *kgo.Client
	Admin *kadm.Client

	t        *testing.T
	endpoint Endpoint
}

// NewClient returns a client that is closed when the test ends.
func NewClient(t *testing.T, endpoint Endpoint) *Client {
	t.Helper()
	c := &Client{t: t, endpoint: endpoint}
	c.Kafka = c.Connect()
	c.Admin = kadm.NewClient(c.Kafka)
	return c
}

// Brokers gives the bootstrap addresses.
func (c *Client) Brokers() []string { return c.endpoint.Brokers }

// Connect gives another franz-go client. It writes each record to the partition that the record names.
func (c *Client) Connect(options ...kgo.Opt) *kgo.Client {
	c.t.Helper()
	client, err := kgo.NewClient(slices.Concat([]kgo.Opt{
		kgo.SeedBrokers(c.endpoint.Brokers...),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(100 * time.Millisecond),
		kgo.UnknownTopicRetries(-1),
		kgo.DisableClientMetrics(),
	}, c.endpoint.options, options)...)
	Must(c.t, err)
	c.t.Cleanup(client.Close)
	return client
}

// Create makes those of the topics that are missing, and returns when each partition's leader answers.
func (c *Client) Create(partitions int, settings map[string]string, topics ...string) {
	c.t.Helper()
	configs := map[string]*string{}
	for key, value := range settings {
		configs[key] = &value
	}
	created, err := c.Admin.CreateTopics(Context(c.t), int32(partitions), -1, configs, topics...)
	Must(c.t, err)
	for _, topic := range created {
		if !errors.Is(topic.Err, kerr.TopicAlreadyExists) {
			Must(c.t, topic.Err)
		}
	}
	c.Ends(topics...)
}

// Produce returns once all in-sync replicas hold the records, and fills in their offsets.
func (c *Client) Produce(records ...*kgo.Record) {
	c.t.Helper()
	Must(c.t, c.Kafka.ProduceSync(Context(c.t), records...).FirstErr())
}

// Offsets holds one offset for each partition.
type Offsets map[audit.Partition]int64

// Sum adds up the offsets.
func (o Offsets) Sum() (sum int64) {
	for _, offset := range o {
		sum += offset
	}
	return sum
}

// Ends gives each partition's high watermark.
func (c *Client) Ends(topics ...string) Offsets {
	c.t.Helper()
	return c.list(c.Admin.ListEndOffsets, topics)
}

func (c *Client) list(list func(context.Context, ...string) (kadm.ListedOffsets, error), topics []string) Offsets {
	c.t.Helper()
	offsets := Offsets{}
	Retry(c.t, "listing offsets", func(ctx context.Context) error {
		listed, err := list(ctx, topics...)
		if err := cmp.Or(err, listed.Error()); err != nil {
			return err
		}
		listed.Each(func(o kadm.ListedOffset) { offsets[audit.Partition{Topic: o.Topic, ID: o.Partition}] = o.Offset })
		return nil
	})
	return offsets
}

// Committed gives a group's stored offsets.
func (c *Client) Committed(group string) Offsets {
	c.t.Helper()
	offsets := Offsets{}
	Retry(c.t, "fetching committed offsets", func(ctx context.Context) error {
		fetched, err := c.Admin.FetchOffsets(ctx, group)
		if errors.Is(err, kerr.GroupIDNotFound) {
			return nil
		}
		if err := cmp.Or(err, fetched.Error()); err != nil {
			return err
		}
		fetched.Each(func(o kadm.OffsetResponse) { offsets[audit.Partition{Topic: o.Topic, ID: o.Partition}] = o.At })
		return nil
	})
	return offsets
}

// Stable reports whether a group has that many members and is not rebalancing.
func (c *Client) Stable(group string, members int) bool {
	ctx, cancel := context.WithTimeout(c.t.Context(), 5*time.Second)
	defer cancel()
	described, err := c.Admin.DescribeGroups(ctx, group)
	return err == nil && described[group].State == "Stable" && len(described[group].Members) == members
}

// Read gives the committed records that the topics hold now, by topic, partition
// and offset. No transaction may be open on them.
func (c *Client) Read(topics ...string) []*kgo.Record {
	c.t.Helper()
	unread := c.Ends(topics...)
	for partition, start := range c.list(c.Admin.ListStartOffsets, topics) {
		if start >= unread[partition] {
			delete(unread, partition)
		}
	}
	// Markers are kept, because one may be a partition's last offset.
	reader := c.Connect(kgo.ConsumeTopics(topics...), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(),
		kgo.FetchMaxWait(200*time.Millisecond))
	defer reader.Close()

	var records []*kgo.Record
	for ctx := Context(c.t); len(unread) > 0; {
		fetches := reader.PollFetches(ctx)
		Must(c.t, fetches.Err())
		for _, r := range fetches.Records() {
			if partition := (audit.Partition{Topic: r.Topic, ID: r.Partition}); r.Offset+1 >= unread[partition] {
				delete(unread, partition)
			}
			if !r.Attrs.IsControl() {
				records = append(records, r)
			}
		}
	}
	slices.SortFunc(records, func(a, b *kgo.Record) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset))
	})
	return records
}

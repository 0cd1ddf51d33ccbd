package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/demo/broker"
)

// site is the broker that all contenders use, and the benchmark's own client of it.
type site struct {
	broker     *broker.Broker
	client     *kgo.Client
	admin      *kadm.Client
	partitions int
	names      int
}

func openSite(partitions int) (*site, error) {
	b, err := broker.Start(broker.Options{})
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(b.Addr()), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))
	if err != nil {
		b.Close()
		return nil, err
	}
	return &site{broker: b, client: client, admin: kadm.NewClient(client), partitions: partitions}, nil
}

func (s *site) close() {
	s.client.Close()
	s.broker.Close()
}

// create makes the topics PREFIX+suffix for a new prefix, and gives a function that deletes them.
func (s *site) create(ctx context.Context, suffixes ...string) (prefix string, remove func(), err error) {
	s.names++
	prefix = fmt.Sprint("bench", s.names)
	var topics []string
	for _, suffix := range suffixes {
		topics = append(topics, prefix+suffix)
	}
	created, err := s.admin.CreateTopics(ctx, int32(s.partitions), 1, nil, topics...)
	return prefix, func() { _, _ = s.admin.DeleteTopics(ctx, topics...) }, errors.Join(err, created.Error())
}

func (s *site) record(topic string, w workload, i int) *kgo.Record {
	// The second term spreads the essays over the partitions.
	return &kgo.Record{Topic: topic, Partition: int32((i + i/essayEvery) % s.partitions), Value: w.record(i)}
}

// fill adds the workload's records from one index up to another.
func (s *site) fill(ctx context.Context, topic string, w workload, from, to int) error {
	for ; from < to; from += 1000 {
		var records []*kgo.Record
		for i := from; i < min(to, from+1000); i++ {
			records = append(records, s.record(topic, w, i))
		}
		if err := s.client.ProduceSync(ctx, records...).FirstErr(); err != nil {
			return err
		}
	}
	return nil
}

// input is a workload's first records, in a topic.
type input struct {
	workload
	topic   string
	records int
}

func (s *site) load(ctx context.Context, w workload, records int) (input, error) {
	topic, _, err := s.create(ctx, "")
	if err != nil {
		return input{}, err
	}
	return input{w, topic, records}, s.fill(ctx, topic, w, 0, records)
}

// count gives a topic's records, with its partitions dealt out among some owners.
// It asks the broker in memory, so that frequent polls take next to nothing from a contender.
func (s *site) count(topic string, owners int) []int {
	counts := make([]int, owners)
	for _, partition := range s.broker.Fake().PartitionInfos(topic) {
		counts[int(partition.Partition)%owners] += int(partition.HighWatermark)
	}
	return counts
}

// follow shows see each record of a topic, until that returns false or ctx ends.
func (s *site) follow(ctx context.Context, topic string, see func(*kgo.Record) bool) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(s.broker.Addr()), kgo.ConsumeTopics(topic))
	if err != nil {
		return err
	}
	defer client.Close()
	for {
		fetches := client.PollFetches(ctx)
		for record := range fetches.RecordsAll() {
			if !see(record) {
				return nil
			}
		}
		if err := fetches.Err(); err != nil {
			return errors.Join(err, context.Cause(ctx))
		}
	}
}

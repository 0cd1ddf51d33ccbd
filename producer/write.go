package producer

import (
	"context"
	"errors"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/produce"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/cluster"
)

const (
	// maxParallelWrites bounds the connections, as each request takes one.
	maxParallelWrites = 16
	// maxRequestBytes is half of Kafka's default limit, so that only a topic
	// with a lower one has to refuse a request before it is split.
	maxRequestBytes = 512 << 10
	// maxMessageBytes is refused unsent. Past socket.request.max.bytes (100 MiB
	// by default) a broker just hangs up, which would look like an endless outage.
	maxMessageBytes = 64 << 20

	// The broker gives up well before this side does. A request abandoned while
	// the broker still holds it could land after later ones.
	replicationTimeout = 10 * time.Second
	requestTimeout     = 20 * time.Second
)

// write returns once every message is acknowledged or has its refusal set.
// Partitions are written side by side, each one request at a time.
func (p *Producer) write(ctx context.Context, messages []*message) error {
	queues, err := p.route(ctx, messages)
	if err != nil {
		return err
	}
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(maxParallelWrites)
	for to, queue := range queues {
		writers.Go(func() error { return p.writeInOrder(ctx, to, queue) })
	}
	return writers.Wait()
}

func (p *Producer) route(ctx context.Context, messages []*message) (map[cluster.Partition][]*message, error) {
	partitions := map[string][]int{}
	queues := map[cluster.Partition][]*message{}
	for _, m := range messages {
		if partitions[m.topic] == nil {
			err := cluster.Retry(ctx, p.log, "publishing to "+m.topic, func() error {
				count, err := p.cluster.Partitions(ctx, m.topic)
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
		queues[to] = append(queues[to], m)
	}
	return queues, nil
}

// writeInOrder halves a refused request until the message at fault stands alone.
// A broker takes or refuses a request whole, so halving duplicates nothing.
func (p *Producer) writeInOrder(ctx context.Context, to cluster.Partition, messages []*message) error {
	err := cluster.Retry(ctx, p.log, "publishing to "+to.String(), func() error {
		return p.send(ctx, to, messages)
	})
	if !isRefusal(err) {
		return err
	}

	if half := len(messages) / 2; half > 0 {
		if err := p.writeInOrder(ctx, to, messages[:half]); err != nil {
			return err
		}
		return p.writeInOrder(ctx, to, messages[half:])
	}

	refused := messages[0]
	p.log.Warn("the broker refused a message", zap.String("topic", refused.source.Topic),
		zap.Int("partition", refused.source.Partition), zap.Int64("offset", refused.source.Offset),
		zap.Int("bytes", refused.size()), zap.Error(err))
	if refused.fallback != nil {
		if fallback := refused.fallback(err); fallback != nil {
			*refused = *fallback
			return p.writeInOrder(ctx, to, messages)
		}
	}
	refused.refusal = err
	return nil
}

// isRefusal reports whether err is the fault of some message, and not of the topic or the broker.
func isRefusal(err error) bool {
	return errors.Is(err, kafka.MessageSizeTooLarge) || errors.Is(err, kafka.RecordListTooLarge) || errors.Is(err, kafka.InvalidRecord)
}

// send makes one attempt, and waits for all in-sync replicas.
func (p *Producer) send(ctx context.Context, to cluster.Partition, messages []*message) error {
	size := 0
	for _, m := range messages {
		size += m.size()
	}
	if size > maxMessageBytes || size > maxRequestBytes && len(messages) > 1 {
		return kafka.MessageSizeTooLarge
	}
	records := make([]kafka.Record, len(messages))
	for i, m := range messages {
		records[i] = m.wireRecord()
	}

	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	message, err := p.cluster.RoundTrip(ctx, &produce.Request{
		Acks:    int16(kafka.RequireAll),
		Timeout: int32(replicationTimeout.Milliseconds()),
		Topics: []produce.RequestTopic{{Topic: to.Topic, Partitions: []produce.RequestPartition{{
			Partition: int32(to.ID),
			RecordSet: protocol.RecordSet{Records: kafka.NewRecordReader(records...)},
		}}}},
	})
	if err != nil {
		// A deleted topic must not be mistaken for an outage.
		if _, lookupErr := p.cluster.Partitions(ctx, to.Topic); cluster.IsPermanent(lookupErr) {
			return lookupErr
		}
		return err
	}

	response := message.(*produce.Response)
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return errors.New("the broker's response left the partition out")
	}
	// The broker's own wording is dropped, as it may quote a record.
	if code := response.Topics[0].Partitions[0].ErrorCode; code != 0 {
		return kafka.Error(code)
	}
	return nil
}

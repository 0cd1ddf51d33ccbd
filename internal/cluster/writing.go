package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/initproducerid"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

const producerIDTimeout = 10 * time.Second

// Fork returns another pool of connections to the same cluster, which the caller closes.
func (c *Cluster) Fork() *Cluster {
	fork := New(c.brokers)
	fork.tls, fork.sasl = c.tls, c.sasl
	return fork
}

// Leaders gives the broker that leads each of a topic's partitions, or -1 where
// none does. Like Partitions, it is cheap to ask often.
func (c *Cluster) Leaders(ctx context.Context, topic string) (map[int]int32, error) {
	if _, err := c.Partitions(ctx, topic); err != nil {
		return nil, err
	}
	response, err := c.RoundTrip(ctx, &metadata.Request{TopicNames: []string{topic}})
	if err != nil {
		return nil, err
	}
	leaders := map[int]int32{}
	for _, p := range response.(*metadata.Response).Topics[0].Partitions {
		leaders[int(p.PartitionIndex)] = p.LeaderID
	}
	return leaders, nil
}

// producerIDRequest goes to any broker. kafka-go's own type looks for a transaction
// coordinator first, which makes the cluster create its transaction log.
type producerIDRequest initproducerid.Request

func (*producerIDRequest) ApiKey() protocol.ApiKey { return protocol.InitProducerId } //nolint:revive // kafka-go's spelling

// NewProducerID asks for an id and an epoch for idempotent writes.
func (c *Cluster) NewProducerID(ctx context.Context) (id int64, epoch int16, err error) {
	ctx, cancel := context.WithTimeout(ctx, producerIDTimeout)
	defer cancel()
	message, err := c.RoundTrip(ctx, &producerIDRequest{ProducerID: -1, ProducerEpoch: -1})
	if err != nil {
		return 0, 0, err
	}
	response := message.(*initproducerid.Response)
	switch err := kafka.Error(response.ErrorCode); {
	case errors.Is(err, kafka.ClusterAuthorizationFailed):
		return 0, 0, reworded{"this account may not write idempotently: allow it Write on the output topics, and also IdempotentWrite " +
			"on the cluster before Kafka 2.8, or kafka-cluster:WriteDataIdempotently with Amazon MSK's IAM", err}
	case response.ErrorCode != 0:
		return 0, 0, fmt.Errorf("asking for a producer id: %w", err)
	}
	return response.ProducerID, response.ProducerEpoch, nil
}

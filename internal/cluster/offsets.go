package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/listoffsets"
)

const listTimeout = 10 * time.Second

// ListOffset resolves kafka.FirstOffset, kafka.LastOffset, or a time in
// milliseconds to the first record at or after it (-1 if none is).
func (c *Cluster) ListOffset(ctx context.Context, p Partition, which int64, isolation kafka.IsolationLevel) (int64, error) {
	const notAReplica, anyLeaderEpoch = -1, -1
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	message, err := c.RoundTrip(ctx, &listoffsets.Request{
		ReplicaID:      notAReplica,
		IsolationLevel: int8(isolation),
		Topics: []listoffsets.RequestTopic{{Topic: p.Topic, Partitions: []listoffsets.RequestPartition{{
			Partition:          int32(p.ID),
			CurrentLeaderEpoch: anyLeaderEpoch,
			Timestamp:          which,
		}}}},
	})
	if err != nil {
		return 0, err
	}

	response := message.(*listoffsets.Response)
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return 0, errors.New("the broker's response left the partition out")
	}
	partition := response.Topics[0].Partitions[0]
	if partition.ErrorCode != 0 {
		return 0, kafka.Error(partition.ErrorCode)
	}
	return partition.Offset, nil
}

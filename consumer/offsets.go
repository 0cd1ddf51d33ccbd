package consumer

import (
	"context"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/listoffsets"

	"github.com/suasion/suasion/internal/cluster"
)

// listOffset resolves kafka.FirstOffset, kafka.LastOffset to the high watermark,
// or a time in milliseconds to the first record at or after it (-1 if none is).
func listOffset(ctx context.Context, c *cluster.Cluster, p cluster.Partition, which int64) (int64, error) {
	return listOffsetAs(ctx, c, p, which, kafka.ReadUncommitted)
}

// committedEnd is as far as a reader can get: the high watermark, or the start of an open transaction.
func committedEnd(ctx context.Context, c *cluster.Cluster, p cluster.Partition) (int64, error) {
	return listOffsetAs(ctx, c, p, kafka.LastOffset, kafka.ReadCommitted)
}

func listOffsetAs(ctx context.Context, c *cluster.Cluster, p cluster.Partition, which int64, isolation kafka.IsolationLevel) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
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
		return 0, errPartitionOmitted
	}
	partition := response.Topics[0].Partitions[0]
	if partition.ErrorCode != 0 {
		return 0, kafka.Error(partition.ErrorCode)
	}
	return partition.Offset, nil
}

package consumer

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/fetch"

	"github.com/suasion/suasion/internal/cluster"
)

const (
	// fetchBytes is asked of each partition, before decompression. A broker
	// sends a larger first batch whole, so no record is too big to read.
	fetchBytes = 64 << 10
	// responseBytes is out of reach, because the embedded broker leaves out the
	// list of aborted transactions when this limit is the one that cuts a response.
	responseBytes = math.MaxInt32
	// fetchWait is how long the broker holds a fetch that has nothing to return.
	fetchWait      = time.Second
	requestTimeout = 15 * time.Second

	// Protocol values whose zero means something else.
	notAReplica    = -1
	anyLeaderEpoch = -1
	noFetchSession = -1
	noLogStart     = -1
)

var errPartitionOmitted = errors.New("the broker's response left the partition out")

// fetchPage reads committed records from position on. It waits briefly if there are none.
func fetchPage(ctx context.Context, c *cluster.Cluster, p cluster.Partition, position int64) (page, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	message, err := c.RoundTrip(ctx, &timedFetch{Request: &fetch.Request{
		ReplicaID:      notAReplica,
		MaxWaitTime:    int32(fetchWait.Milliseconds()),
		MinBytes:       1,
		MaxBytes:       responseBytes,
		IsolationLevel: int8(kafka.ReadCommitted),
		SessionEpoch:   noFetchSession,
		Topics: []fetch.RequestTopic{{Topic: p.Topic, Partitions: []fetch.RequestPartition{{
			Partition:          int32(p.ID),
			CurrentLeaderEpoch: anyLeaderEpoch,
			FetchOffset:        position,
			LogStartOffset:     noLogStart,
			PartitionMaxBytes:  fetchBytes,
		}}}},
	}})
	if err != nil {
		return page{}, err
	}

	response := message.(*timedResponse)
	if response.ErrorCode != 0 {
		return page{}, kafka.Error(response.ErrorCode)
	}
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		// A broker enforcing a quota answers with nothing at all.
		if response.ThrottleTimeMs > 0 {
			return page{next: position}, nil
		}
		return page{}, errPartitionOmitted
	}
	partition := &response.Topics[0].Partitions[0]
	if partition.ErrorCode != 0 {
		return page{}, kafka.Error(partition.ErrorCode)
	}
	return decodePage(p, position, partition, response.appendTimes)
}

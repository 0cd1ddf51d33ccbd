package consumer

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/consumer/internal/decode"
	"github.com/suasion/suasion/internal/cluster"
)

const (
	// fetchBytes is asked of a partition whose batches are small. A broker sends the
	// first batch of a response whole, so none is too big to read.
	fetchBytes = 64 << 10
	// responseBytes is out of reach, because the embedded broker leaves out the list of aborted
	// transactions when this limit is the one that cuts a response. The partitions' limits bound it.
	responseBytes  = math.MaxInt32
	requestTimeout = 15 * time.Second

	// Protocol values whose zero means something else.
	notAReplica    = -1
	anyLeaderEpoch = -1
	noFetchSession = -1
	noLogStart     = -1
)

var errPartitionOmitted = errors.New("the broker's response left the partition out")

// ask is one partition's part of a fetch request.
type ask struct {
	partition cluster.Partition
	offset    int64
	maxBytes  int
	// behind says that the log is known to go on past offset.
	behind bool
	// servedAt is when the partition last got records.
	servedAt time.Time
	answer   chan page
}

// page is one partition's part of a fetch response. It has only whole batches.
type page struct {
	kmsg.FetchResponseTopicPartition
	largestBatch int
	// throttled says that a quota left the partition unanswered.
	throttled bool
	// redirected says that PreferredReadReplica names another broker.
	redirected bool
	err        error
}

func newFetchRequest(asks []*ask, wait time.Duration, rack string) *kmsg.FetchRequest {
	request := &kmsg.FetchRequest{
		ReplicaID: notAReplica, MaxWaitMillis: int32(wait.Milliseconds()), MinBytes: 1, MaxBytes: responseBytes,
		IsolationLevel: int8(kafka.ReadCommitted), SessionEpoch: noFetchSession, Rack: rack,
	}
	for i, a := range asks {
		// A topic may appear more than once, which keeps the partitions' order.
		if i == 0 || a.partition.Topic != asks[i-1].partition.Topic {
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{Topic: a.partition.Topic})
		}
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, kmsg.FetchRequestTopicPartition{
			Partition: int32(a.partition.ID), CurrentLeaderEpoch: anyLeaderEpoch, FetchOffset: a.offset,
			LogStartOffset: noLogStart, PartitionMaxBytes: int32(a.maxBytes),
		})
	}
	return request
}

// splitResponse gives a page for each ask, in their order.
func splitResponse(asks []*ask, broker int32, response *kmsg.FetchResponse, err error) []page {
	if err == nil && response.ErrorCode != 0 {
		err = kafka.Error(response.ErrorCode)
	}
	answered := map[cluster.Partition]*kmsg.FetchResponseTopicPartition{}
	if err == nil {
		for _, topic := range response.Topics {
			for i, p := range topic.Partitions {
				answered[cluster.Partition{Topic: topic.Topic, ID: int(p.Partition)}] = &topic.Partitions[i]
			}
		}
	}

	pages := make([]page, len(asks))
	for i, a := range asks {
		switch found, p := answered[a.partition], &pages[i]; {
		case err != nil:
			p.err = err
		case found == nil && response.ThrottleMillis > 0:
			p.throttled = true
		case found == nil:
			p.err = errPartitionOmitted
		case found.ErrorCode != 0:
			p.err = kafka.Error(found.ErrorCode)
		default:
			p.FetchResponseTopicPartition = *found
			p.redirected = found.PreferredReadReplica >= 0 && found.PreferredReadReplica != broker
			p.RecordBatches, p.largestBatch = decode.WholeBatches(found.RecordBatches)
			// Copied, so that a slow partition does not keep the whole response alive.
			p.RecordBatches = append([]byte(nil), p.RecordBatches...)
		}
	}
	return pages
}

// exchange sends a fetch to a chosen broker over the cluster's pool. It reads the
// response itself, because kafka-go would decompress every batch in it.
type exchange struct {
	broker  int32
	request *kmsg.FetchRequest
	// throttled is given a response after which the broker mutes the connection, and holds that connection.
	throttled func(*kmsg.FetchResponse)
}

type exchanged struct{ *kmsg.FetchResponse }

var (
	_ protocol.RawExchanger  = (*exchange)(nil)
	_ protocol.BrokerMessage = (*exchange)(nil)
)

// roundTrip returns a throttled response at once, but keeps its muted connection
// out of the pool, where it would delay some other request.
func roundTrip(ctx context.Context, c *cluster.Cluster, broker int32, request *kmsg.FetchRequest) (*kmsg.FetchResponse, error) {
	waiting, stopWaiting := context.WithTimeout(ctx, requestTimeout)
	defer stopWaiting()
	var early atomic.Pointer[kmsg.FetchResponse]
	message, err := c.RoundTrip(waiting, &exchange{broker, request, func(response *kmsg.FetchResponse) {
		early.Store(response)
		stopWaiting()
		sleep(ctx, throttleOf(response))
	}})
	if response := early.Load(); response != nil {
		return response, nil
	}
	if err != nil {
		return nil, err
	}
	return message.(exchanged).FetchResponse, nil
}

// throttleOf is how long the broker wants to be left alone. Before version 8 it has made the response wait instead.
func throttleOf(response *kmsg.FetchResponse) time.Duration {
	if response.Version < 8 {
		return 0
	}
	return time.Duration(response.ThrottleMillis) * time.Millisecond
}

func (*exchange) ApiKey() protocol.ApiKey { return protocol.Fetch } //nolint:revive // kafka-go's name
func (exchanged) ApiKey() protocol.ApiKey { return protocol.Fetch } //nolint:revive // kafka-go's name

func (e *exchange) Broker(layout protocol.Cluster) (protocol.Broker, error) {
	broker, known := layout.Brokers[e.broker]
	if !known {
		return broker, fmt.Errorf("broker %d: %w", e.broker, kafka.BrokerNotAvailable)
	}
	return broker, nil
}

// Required makes kafka-go hand the connection to RawExchange.
func (e *exchange) Required(versions map[protocol.ApiKey]int16) bool {
	e.request.Version = versions[protocol.Fetch]
	return true
}

// RawExchange needs no correlation id: a connection carries one request at a
// time, and is closed after an error.
func (e *exchange) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	if _, err := conn.Write(kmsg.NewRequestFormatter(kmsg.FormatterClientID(cluster.ClientID)).AppendRequest(nil, e.request, 0)); err != nil {
		return nil, err
	}
	var header struct{ Size, CorrelationID int32 }
	if err := binary.Read(conn, binary.BigEndian, &header); err != nil {
		return nil, err
	}
	body := make([]byte, max(0, int(header.Size)-4))
	if _, err := io.ReadFull(conn, body); err != nil {
		return nil, err
	}
	response := &kmsg.FetchResponse{Version: e.request.Version}
	if err := response.ReadFrom(body); err != nil {
		return nil, fmt.Errorf("decoding a fetch response: %w", err)
	}
	if throttleOf(response) > 0 {
		e.throttled(response)
	}
	return exchanged{response}, nil
}

package producer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/produce"
	"github.com/segmentio/kafka-go/protocol/rawproduce"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/cluster"
)

const (
	// usualRequestBytes suits every known broker. Only a single message makes a request larger.
	usualRequestBytes = 1_000_000
	// requestOverhead covers a request's header, and partitionOverhead what goes with a batch besides its topic's name.
	requestOverhead, partitionOverhead = 64, 16

	// The broker gives up well before this side does, so that it can say why.
	replicationTimeout = 10 * time.Second
	requestTimeout     = 20 * time.Second
)

var errPartitionOmitted = errors.New("the broker's response left the partition out")

func (w *writer) maxRequestBytes() int {
	return cmp.Or(w.MaxRequestBytes, config.DefaultMaxRequestBytes)
}

func (q *queue) requestBytes() int { return len(q.encoded) + len(q.to.Topic) + partitionOverhead }

// fillRequest gives the first queues whose next batches fit in one request, and at least one.
func (w *writer) fillRequest(ctx context.Context, queues []*queue) ([]*queue, error) {
	room := min(usualRequestBytes, w.maxRequestBytes()) - requestOverhead
	for i, q := range queues {
		if q.encoded == nil {
			var err error
			if q.at, err = w.sequencer.position(ctx, w.pool, q.to); err != nil {
				return nil, err
			}
			q.encoded = encodeBatch(q.batches[0], q.at, w.compressor)
		}
		if room -= q.requestBytes(); room < 0 {
			return queues[:max(i, 1)], nil
		}
	}
	return queues, nil
}

// send makes one request, waits for all in-sync replicas, and gives each queue's outcome.
func (w *writer) send(ctx context.Context, leader int32, queues []*queue) ([]error, error) {
	// A broker hangs up on a request that is too large, which would look like an endless outage.
	if requestOverhead+queues[0].requestBytes() > w.maxRequestBytes() {
		return []error{kafka.MessageSizeTooLarge}, nil
	}

	request := &rawproduce.Request{Acks: int16(kafka.RequireAll), Timeout: int32(replicationTimeout.Milliseconds())}
	for _, q := range queues {
		i := slices.IndexFunc(request.Topics, func(t rawproduce.RequestTopic) bool { return t.Topic == q.to.Topic })
		if i < 0 {
			i, request.Topics = len(request.Topics), append(request.Topics, rawproduce.RequestTopic{Topic: q.to.Topic})
		}
		request.Topics[i].Partitions = append(request.Topics[i].Partitions, rawproduce.RequestPartition{
			Partition: int32(q.to.ID), RecordSet: protocol.RawRecordSet{Reader: bytes.NewReader(q.encoded)},
		})
		q.sends++
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	message, err := w.pool.RoundTrip(ctx, request)
	if err != nil {
		return nil, err
	}
	response := message.(*produce.Response)
	w.noteThrottle(leader, time.Duration(response.ThrottleTimeMs)*time.Millisecond)

	// The broker's own wording is dropped, as it may quote a record.
	codes := map[cluster.Partition]int16{}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			codes[cluster.Partition{Topic: topic.Topic, ID: int(p.Partition)}] = p.ErrorCode
		}
	}
	outcomes := make([]error, len(queues))
	for i, q := range queues {
		if code, ok := codes[q.to]; !ok {
			outcomes[i] = errPartitionOmitted
		} else if code != 0 {
			outcomes[i] = kafka.Error(code)
		}
	}
	return outcomes, nil
}

package consumer

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/cluster"
)

// On a topic with message.timestamp.type=LogAppendTime, a record's time is its
// batch's MaxTimestamp. kafka-go's decoder drops that field, so a fetch keeps
// the response's bytes for long enough to read it from them.

const (
	sizeBytes           = 4
	responseHeaderBytes = sizeBytes + 4

	// Positions in a record batch.
	batchLengthAt  = 8
	batchBodyAt    = 12
	magicAt        = 16
	attributesAt   = 21
	maxTimestampAt = 35

	batchMagic    = 2
	logAppendTime = 1 << 3
)

// timedFetch is a fetch of one partition, answered by a *timedResponse.
type timedFetch struct {
	*fetch.Request
	version int16
}

type timedResponse struct {
	*fetch.Response
	// appendTimes has the batches that the broker stamped, by base offset.
	appendTimes map[int64]time.Time
}

var _ protocol.RawExchanger = (*timedFetch)(nil)

// Required makes kafka-go hand the connection to RawExchange.
func (f *timedFetch) Required(versions map[protocol.ApiKey]int16) bool {
	f.version = versions[protocol.Fetch]
	return true
}

// RawExchange needs no correlation id: a connection carries one request at a
// time, and is closed after an error.
func (f *timedFetch) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	if err := protocol.WriteRequest(conn, f.version, 0, cluster.ClientID, f.Request); err != nil {
		return nil, err
	}
	frame := make([]byte, sizeBytes)
	if _, err := io.ReadFull(conn, frame); err != nil {
		return nil, err
	}
	frame = append(frame, make([]byte, binary.BigEndian.Uint32(frame))...)
	if _, err := io.ReadFull(conn, frame[sizeBytes:]); err != nil {
		return nil, err
	}

	_, decoded, err := protocol.ReadResponse(bufio.NewReader(bytes.NewReader(frame)), protocol.Fetch, f.version)
	if err != nil {
		return nil, err
	}
	undecoded := kmsg.FetchResponse{Version: f.version}
	if err := undecoded.ReadFrom(frame[responseHeaderBytes:]); err != nil {
		return nil, err
	}
	response := &timedResponse{Response: decoded.(*fetch.Response)}
	if len(undecoded.Topics) > 0 && len(undecoded.Topics[0].Partitions) > 0 {
		response.appendTimes = appendTimes(undecoded.Topics[0].Partitions[0].RecordBatches)
	}
	return response, nil
}

// appendTimes walks the batches' headers. The last batch may be cut short.
func appendTimes(batches []byte) map[int64]time.Time {
	times := map[int64]time.Time{}
	for len(batches) >= maxTimestampAt+8 {
		if batches[magicAt] == batchMagic && binary.BigEndian.Uint16(batches[attributesAt:])&logAppendTime != 0 {
			times[int64(binary.BigEndian.Uint64(batches))] = time.UnixMilli(int64(binary.BigEndian.Uint64(batches[maxTimestampAt:])))
		}
		size := batchBodyAt + int64(binary.BigEndian.Uint32(batches[batchLengthAt:]))
		batches = batches[min(size, int64(len(batches))):]
	}
	return times
}

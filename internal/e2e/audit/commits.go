package audit

import (
	"encoding/binary"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// OffsetsTopic is where Apache Kafka logs every commit that it accepts. Reading
// it misses nothing, as asking for the offsets now and then would.
const OffsetsTopic = "__consumer_offsets"

// History is what one group's commits did over time.
type History struct {
	Commits int
	// Backwards describes each commit that lowered a partition's offset.
	Backwards []string
}

// Err gives an error if an offset moved backwards.
func (h History) Err() error { return summarise("commits moved backwards", h.Backwards) }

// Commits follows a group through the records of OffsetsTopic, in offset order.
func Commits(log []*kgo.Record, group string) (History, error) {
	const lastCommitKeyVersion = 1 // higher ones are about a group's members

	var history History
	stored := map[Partition]int64{}
	for _, r := range log {
		if binary.BigEndian.Uint16(r.Key) > lastCommitKeyVersion {
			continue
		}
		var key kmsg.OffsetCommitKey
		if err := key.ReadFrom(r.Key); err != nil {
			return history, fmt.Errorf("the key at %s: %w", PlaceOf(r), err)
		}
		if key.Group != group {
			continue
		}
		var value kmsg.OffsetCommitValue
		if err := value.ReadFrom(r.Value); err != nil {
			return history, fmt.Errorf("the commit at %s: %w", PlaceOf(r), err)
		}
		history.Commits++
		partition := Partition{key.Topic, key.Partition}
		if before := stored[partition]; value.Offset < before {
			history.Backwards = append(history.Backwards, fmt.Sprintf("%s to %d", Source{partition, before}, value.Offset))
		}
		stored[partition] = value.Offset
	}
	return history, nil
}

package producer

import (
	"slices"

	"github.com/suasion/suasion/internal/cluster"
)

// maxUnpackedBytes bounds what a reader must decompress at once, unless one message
// is larger. It is half of Kafka's default limit, so that few batches are refused.
const maxUnpackedBytes = 512 << 10

// queue is what is left to write to one partition. Only its first batch is ever on its way.
type queue struct {
	to      cluster.Partition
	batches [][]*message
	// lastBytes is the unpacked size of the last batch.
	lastBytes int

	// encoded is the first batch, once it is numbered. A retry sends the same bytes.
	encoded []byte
	at      position
	// sends counts the requests that have held encoded.
	sends int
}

func (q *queue) add(m *message) {
	if len(q.batches) == 0 || q.lastBytes+m.encodedSize() > maxUnpackedBytes {
		q.batches, q.lastBytes = append(q.batches, nil), 0
	}
	last := &q.batches[len(q.batches)-1]
	*last = append(*last, m)
	q.lastBytes += m.encodedSize()
}

func (q *queue) done() bool { return len(q.batches) == 0 }

// replaceFirst puts any number of batches in the place of the first, to be numbered anew.
func (q *queue) replaceFirst(with ...[]*message) {
	q.batches, q.encoded, q.sends = slices.Concat(with, q.batches[1:]), nil, 0
}

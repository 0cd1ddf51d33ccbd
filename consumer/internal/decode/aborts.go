package decode

import (
	"cmp"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

type abortedTransaction = kmsg.FetchResponseTopicPartitionAbortedTransaction

// abortFilter follows which producers are inside an aborted transaction.
type abortFilter struct {
	upcoming []abortedTransaction // by first offset
	aborting map[int64]bool       // by producer
}

func newAbortFilter(aborted []abortedTransaction) *abortFilter {
	slices.SortFunc(aborted, func(a, b abortedTransaction) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	return &abortFilter{upcoming: aborted, aborting: map[int64]bool{}}
}

// admit reports whether a batch holds committed data. It must see every batch, in order.
func (f *abortFilter) admit(batch *kmsg.RecordBatch) bool {
	for len(f.upcoming) > 0 && f.upcoming[0].FirstOffset <= batch.FirstOffset+int64(batch.LastOffsetDelta) {
		f.aborting[f.upcoming[0].ProducerID] = true
		f.upcoming = f.upcoming[1:]
	}
	if batch.Attributes&control != 0 {
		delete(f.aborting, batch.ProducerID)
		return false
	}
	return batch.Attributes&transactional == 0 || !f.aborting[batch.ProducerID]
}

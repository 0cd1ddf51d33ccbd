package consumer

import (
	"cmp"
	"slices"
	"time"
)

// tracker knows how far one partition may be committed. It remembers only the
// unacknowledged offsets, so a slow record costs no memory for those after it.
type tracker struct {
	unacked []delivery // by offset
	next    int64
}

type delivery struct {
	offset    int64
	timestamp time.Time
}

// deliver notes a record on its way to the handler. Offsets must ascend.
func (t *tracker) deliver(offset int64, timestamp time.Time) {
	t.unacked = append(t.unacked, delivery{offset, timestamp})
	t.next = offset + 1
}

// seek notes that there is nothing more to deliver before offset. Seeking
// backwards is allowed only when idle.
func (t *tracker) seek(offset int64) { t.next = offset }

// ack ignores an offset that is not outstanding.
func (t *tracker) ack(offset int64) {
	i, found := slices.BinarySearchFunc(t.unacked, offset, func(d delivery, offset int64) int { return cmp.Compare(d.offset, offset) })
	switch {
	case !found:
	case i == 0: // the usual case, which needs no copying
		t.unacked = t.unacked[1:]
	default:
		t.unacked = slices.Delete(t.unacked, i, i+1)
	}
}

func (t *tracker) idle() bool { return len(t.unacked) == 0 }

// committable is the offset at which a restart would lose nothing.
func (t *tracker) committable() int64 {
	if t.idle() {
		return t.next
	}
	return t.unacked[0].offset
}

// oldest is the timestamp of the first unacknowledged record, or zero.
func (t *tracker) oldest() time.Time {
	if t.idle() {
		return time.Time{}
	}
	return t.unacked[0].timestamp
}

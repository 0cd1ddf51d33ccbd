package consumer

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/suasion/suasion/internal/cluster"
)

// noOffset stands for a start that is not known yet.
const noOffset = -1

var beforeKafka = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// trackers has one for each range of a generation. The map never changes.
type trackers map[cluster.Partition]*tracker

func newTrackers(ranges []Range) trackers {
	all := trackers{}
	for _, r := range ranges {
		all[r.Partition] = newTracker(r.Next)
	}
	return all
}

// committable leaves out the partitions whose start is not known yet.
func (all trackers) committable() map[cluster.Partition]int64 {
	offsets := make(map[cluster.Partition]int64, len(all))
	for p, t := range all {
		if offset := t.committable(); offset >= 0 {
			offsets[p] = offset
		}
	}
	return offsets
}

// tracker knows how far one partition may be committed, and how far behind it
// is. It remembers only the unacknowledged offsets, so a slow record costs no
// memory for those after it. It is safe for concurrent use.
type tracker struct {
	mu      sync.Mutex
	unacked []delivery // by offset
	next    int64

	logEnd                 int64
	logEndAt, waitingSince time.Time

	// acked holds a signal if anything was acknowledged since the last delivery.
	acked chan struct{}
}

func newTracker(next int64) *tracker { return &tracker{next: next, acked: make(chan struct{}, 1)} }

type delivery struct {
	offset    int64
	timestamp time.Time
}

// deliver notes a record on its way to the handler. Offsets must ascend.
func (t *tracker) deliver(offset int64, timestamp time.Time) {
	// Such a timestamp is missing, or in seconds. It would hide the lag, or make it decades.
	if timestamp.Before(beforeKafka) {
		timestamp = time.Now()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unacked = append(t.unacked, delivery{offset, timestamp})
	t.next = offset + 1
	select {
	case <-t.acked:
	default:
	}
}

// withdraw undoes the last deliver, whose record the handler did not take.
func (t *tracker) withdraw(offset int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unacked, t.next = t.unacked[:len(t.unacked)-1], offset
}

// seek notes that there is nothing more to deliver before offset. Seeking
// backwards is allowed only when idle.
func (t *tracker) seek(offset int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.next = offset
}

// ack ignores an offset that is not outstanding.
func (t *tracker) ack(offset int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i, found := slices.BinarySearchFunc(t.unacked, offset, func(d delivery, offset int64) int { return cmp.Compare(d.offset, offset) })
	switch {
	case !found:
	case i == 0: // the usual case, which needs no copying
		t.unacked = t.unacked[1:]
	default:
		t.unacked = slices.Delete(t.unacked, i, i+1)
	}
	select {
	case t.acked <- struct{}{}:
	default:
	}
}

func (t *tracker) idle() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.unacked) == 0
}

// committable is the offset at which a restart would lose nothing.
func (t *tracker) committable() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.firstUnfinished().offset
}

// firstUnfinished has no timestamp unless the record has been fetched. The caller holds mu.
func (t *tracker) firstUnfinished() delivery {
	if len(t.unacked) == 0 {
		return delivery{offset: t.next}
	}
	return t.unacked[0]
}

func (t *tracker) setLogEnd(end int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.logEnd, t.logEndAt = end, time.Now()
}

func (t *tracker) logEndAge() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Since(t.logEndAt)
}

// setWaiting returns how long the partition has been unreadable.
func (t *tracker) setWaiting(waiting bool) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !waiting {
		t.waitingSince = time.Time{}
		return 0
	}
	t.waitingSince = cmp.Or(t.waitingSince, time.Now())
	return time.Since(t.waitingSince)
}

func (t *tracker) status(p cluster.Partition) PartitionStatus {
	t.mu.Lock()
	defer t.mu.Unlock()
	status := PartitionStatus{Partition: p, WaitingSince: t.waitingSince}
	if first := t.firstUnfinished(); first.offset >= 0 {
		status.LagRecords, status.Oldest = max(t.logEnd, t.next)-first.offset, first.timestamp
	}
	return status
}

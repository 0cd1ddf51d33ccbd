package consumer

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/suasion/suasion/record"
)

// ledger shares one generation's trackers among the readers, the handler and the committer.
type ledger struct {
	mu       sync.Mutex
	trackers map[partition]*tracker
	// logEnds has an entry for every assigned partition.
	logEnds      map[partition]int64
	waitingSince map[partition]time.Time
}

func newLedger(assigned map[partition]int64) *ledger {
	l := &ledger{trackers: map[partition]*tracker{}, logEnds: map[partition]int64{}, waitingSince: map[partition]time.Time{}}
	for p := range assigned {
		l.logEnds[p] = 0
	}
	return l
}

// seek also enters a partition, which is not committed before its start is known.
func (l *ledger) seek(p partition, offset int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.trackers[p] == nil {
		l.trackers[p] = new(tracker)
	}
	l.trackers[p].seek(offset)
}

func (l *ledger) deliver(p partition, source record.Source) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trackers[p].deliver(source.Offset, source.Timestamp)
}

func (l *ledger) ack(source record.Source) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t := l.trackers[partition{source.Topic, source.Partition}]; t != nil {
		t.ack(source.Offset)
	}
}

func (l *ledger) idle(p partition) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.trackers[p].idle()
}

func (l *ledger) committable() map[partition]int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	offsets := make(map[partition]int64, len(l.trackers))
	for p, t := range l.trackers {
		offsets[p] = t.committable()
	}
	return offsets
}

func (l *ledger) noteLogEnd(p partition, end int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.logEnds[p] = end
}

// noteWaiting gives how long the partition has been unreadable.
func (l *ledger) noteWaiting(p partition, waiting bool) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !waiting {
		delete(l.waitingSince, p)
		return 0
	}
	l.waitingSince[p] = cmp.Or(l.waitingSince[p], time.Now())
	return time.Since(l.waitingSince[p])
}

func (l *ledger) status() []PartitionStatus {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := make([]PartitionStatus, 0, len(l.logEnds))
	for p, end := range l.logEnds {
		status := PartitionStatus{Topic: p.topic, Partition: p.id, WaitingSince: l.waitingSince[p]}
		if t := l.trackers[p]; t != nil {
			status.LagRecords, status.Oldest = max(end, t.next)-t.committable(), t.oldest()
		}
		all = append(all, status)
	}
	slices.SortFunc(all, func(a, b PartitionStatus) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	})
	return all
}

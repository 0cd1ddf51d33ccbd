package consumer

import (
	"fmt"
	"sync"

	"github.com/suasion/suasion/record"
)

type partition struct {
	topic string
	id    int
}

func (p partition) String() string { return fmt.Sprintf("%s/%d", p.topic, p.id) }

// ledger shares one generation's trackers among the readers, the handler and the committer.
type ledger struct {
	mu       sync.Mutex
	trackers map[partition]*tracker
}

func newLedger() *ledger { return &ledger{trackers: map[partition]*tracker{}} }

// seek also enters a partition, which is not committed before its start is known.
func (l *ledger) seek(p partition, offset int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.trackers[p] == nil {
		l.trackers[p] = new(tracker)
	}
	l.trackers[p].seek(offset)
}

func (l *ledger) deliver(p partition, offset int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trackers[p].deliver(offset)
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

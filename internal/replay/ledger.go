package replay

import (
	"cmp"
	"crypto/sha256"
	"sync"
	"time"
	"unique"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

// key stands for an id, which may have a thousand bytes.
type key [16]byte

func keyOf(id string) key {
	sum := sha256.Sum256([]byte(id))
	return key(sum[:len(key{})])
}

// version is an input record, as far as is needed to order those of one id. The zero value is none.
type version struct {
	partition unique.Handle[cluster.Partition]
	offset    int64
	// millis is the record's timestamp, or 0 if that is not known.
	millis int64
	// quotedAt is when a message or a dead letter was made from the record, or 0 if the input itself showed it.
	quotedAt int64
}

func partitionOf(s record.Source) cluster.Partition {
	return cluster.Partition{Topic: s.Topic, ID: s.Partition}
}

func versionOf(s record.Source) version {
	return version{partition: unique.Make(partitionOf(s)), offset: s.Offset, millis: max(0, s.Timestamp.UnixMilli())}
}

// quotedBy is the version as a message or a dead letter gives it.
func (v version) quotedBy(r record.Record) version {
	v.quotedAt = max(0, r.Source.Timestamp.UnixMilli())
	return v
}

// predates reports whether v had been answered before other was made. If its offset is
// the higher one all the same, then the input topic was made anew in between.
func (v version) predates(other version) bool {
	return v.quotedAt != 0 && max(v.millis, v.quotedAt) < other.millis
}

func (v version) source() record.Source {
	p := v.partition.Value()
	return record.Source{Topic: p.Topic, Partition: p.ID, Offset: v.offset, Timestamp: time.UnixMilli(v.millis).UTC()}
}

func (v version) is(other version) bool {
	return v.partition == other.partition && v.offset == other.offset
}

// topicSet has a bit for each output topic.
type topicSet uint32

const maxTopics = 32

// entry is what is known of one id.
type entry struct {
	latest version
	// deletion says that the input showed latest to be one. erases says that it is one, or gave a tombstone.
	deletion, erases bool
	// removal says that latest is the removal of an account.
	removal bool
	// written holds the topics with a message for the id. In results the last one is no
	// tombstone, and in stale it is not from latest. In answered some message is from latest.
	written, results, stale, answered topicSet
}

// compare is positive if v is later than the latest version. Offsets order one partition, and
// timestamps the rest. A deletion wins a tie, and every process breaks other ties the same way.
func (e entry) compare(v version, erases bool) int {
	switch {
	case e.latest.is(v):
		return 0
	case e.latest == version{}, e.latest.predates(v):
		return 1
	case v.predates(e.latest):
		return -1
	case v.partition == e.latest.partition:
		return cmp.Compare(v.offset, e.latest.offset)
	case v.millis != e.latest.millis:
		return cmp.Compare(v.millis, e.latest.millis)
	case erases && !e.erases:
		return 1
	case !erases && e.erases:
		return -1
	}
	return v.partition.Value().Compare(e.latest.partition.Value())
}

// note reports whether v is now the latest version.
func (e *entry) note(v version, erases bool) bool {
	switch order := e.compare(v, erases); {
	case order < 0:
		return false
	case order > 0:
		*e = entry{latest: v, written: e.written, results: e.results, stale: e.written}
	}
	e.latest.millis, e.latest.quotedAt = max(e.latest.millis, v.millis), min(e.latest.quotedAt, v.quotedAt)
	e.erases = e.erases || erases
	return true
}

// ledger knows the latest version of the ids that it tracks, and where the output
// ends in another. Records and messages may be noted in any order, as long as
// those of one output partition keep theirs. It is safe for concurrent use.
type ledger struct {
	mu      sync.Mutex
	entries map[key]entry
	// undated holds the tombstones that do not give their source's time, with their own, which is no earlier.
	undated map[key]version
}

func newLedger() *ledger { return &ledger{entries: map[key]entry{}, undated: map[key]version{}} }

func (l *ledger) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.entries)
}

func (l *ledger) track(k key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, tracked := l.entries[k]; !tracked {
		l.entries[k] = entry{}
	}
}

func (l *ledger) tracks(k key) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, tracked := l.entries[k]
	return tracked
}

// update ignores an id that is not tracked.
func (l *ledger) update(k key, change func(*entry)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e, tracked := l.entries[k]; tracked {
		change(&e)
		l.entries[k] = e
	}
}

func (l *ledger) noteRecord(k key, v version, deletion bool) {
	l.update(k, func(e *entry) {
		if e.note(v, deletion) {
			e.deletion = deletion
		}
		if l.undated[k].is(v) {
			delete(l.undated, k)
		}
	})
}

func (l *ledger) noteRemoval(account key, v version) {
	l.update(account, func(e *entry) {
		if e.note(v, true) {
			e.removal = true
		}
	})
}

func (l *ledger) noteMessage(k key, v version, topic topicSet, tombstone bool) {
	l.update(k, func(e *entry) {
		if e.note(v, tombstone) {
			e.stale, e.answered = e.stale&^topic, e.answered|topic
		} else {
			e.stale |= topic
		}
		e.written, e.results = e.written|topic, e.results|topic
		if tombstone {
			e.results &^= topic
		}
		if tombstone && v.millis == 0 {
			v.millis = v.quotedAt
			l.undated[k] = v
		}
	})
}

// lookUp gives an id's entry. If nothing but tombstones stands, an undated one counts as late
// as it can be: it is better to leave out a post that was made anew than to bring one back.
func (l *ledger) lookUp(k key) entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.entries[k]
	if v, ok := l.undated[k]; ok && e.results == 0 && (e.compare(v, true) > 0 || e.latest.is(v) && e.latest.millis == 0) {
		return entry{latest: v, erases: true}
	}
	return e
}

// supersedes reports whether the id has a later version than v.
func (l *ledger) supersedes(k key, v version, deletion bool) bool {
	return l.lookUp(k).compare(v, deletion) < 0
}

// removedAfter reports whether an account was removed after v, and not restored since.
func (l *ledger) removedAfter(account key, v version) bool {
	e := l.lookUp(account)
	return e.removal && e.compare(v, false) < 0
}

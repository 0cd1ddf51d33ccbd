package replay

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

// DefaultWindow is the number of ids whose history is held in memory at once.
const DefaultWindow = 1_000_000

// window is a part of the plan, with a ledger of the ids in it. A longer plan takes
// one window after another, and each reads the history again.
type window struct {
	*guard
	*ledger
	ranges map[cluster.Partition]consumer.Range
	// inputs are the topics in which a later version may lie.
	inputs []string
	// unread is the first offset of each input and output partition that the ledger has not seen.
	unread map[cluster.Partition]int64
}

func (w *window) covers(p cluster.Partition, offset int64) bool {
	return w != nil && w.ranges[p].Start <= offset && offset < w.ranges[p].End
}

// openWindow tracks the ids at the start of what is left of the ranges, and reads their history.
func (g *guard) openWindow(ctx context.Context, left []consumer.Range) (*window, error) {
	w := &window{guard: g, ledger: newLedger(), ranges: map[cluster.Partition]consumer.Range{}, unread: map[cluster.Partition]int64{}}
	g.log.Info("looking for later edits and deletions")
	started := time.Now()
	first, err := w.fill(ctx, left)
	if err != nil {
		return nil, err
	}
	w.inputs = g.inputTopics(first.topics())
	if g.readsAhead() {
		if err := w.skipEarlier(ctx, first); err != nil {
			return nil, err
		}
	}
	if err := w.catchUp(ctx); err != nil {
		return nil, err
	}
	if g.readsAhead() {
		if err := w.dateTombstones(ctx); err != nil {
			return nil, err
		}
	}
	g.log.Info("the history is read", zap.Int("ids", w.size()), zap.Duration("took", time.Since(started)))
	return w, nil
}

// earliestSeen is where a window's records begin in the input: by offset in their own partitions, and by time.
type earliestSeen struct {
	mu      sync.Mutex
	offsets map[cluster.Partition]int64
	millis  int64
}

func (e *earliestSeen) add(s record.Source) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if offset, ok := e.offsets[partitionOf(s)]; !ok || s.Offset < offset {
		e.offsets[partitionOf(s)] = s.Offset
	}
	e.millis = min(e.millis, s.Timestamp.UnixMilli())
}

func (e *earliestSeen) topics() (topics []string) {
	for p := range e.offsets {
		topics = append(topics, p.Topic)
	}
	return topics
}

// fill takes equal steps through the ranges until the window is nearly full. It takes
// more than one where offsets are gaps, or records are not posts.
func (w *window) fill(ctx context.Context, left []consumer.Range) (*earliestSeen, error) {
	first := &earliestSeen{offsets: map[cluster.Partition]int64{}, millis: math.MaxInt64}
	for _, r := range left {
		w.ranges[r.Partition] = consumer.Range{Partition: r.Partition, Start: r.Next, End: r.Next}
	}
	for len(left) > 0 && w.size() < w.windowSize-w.windowSize/4 {
		step := int64(max(1, (w.windowSize-w.size())/len(left)/2)) // a record may bring its account's id too
		steps := slices.Clone(left)
		for i, r := range left {
			end := r.Next + min(step, r.End-r.Next)
			steps[i].End, left[i].Next = end, end
			w.ranges[r.Partition] = consumer.Range{Partition: r.Partition, Start: w.ranges[r.Partition].Start, End: end}
		}
		err := w.scan(ctx, steps, func(ctx context.Context, r record.Record) error {
			c, err := w.changeOf(ctx, r)
			for _, id := range c.ids() {
				w.track(keyOf(id))
				first.add(c.version.source())
			}
			if c.Account != "" {
				w.track(keyOf(c.Account))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		left = slices.DeleteFunc(left, func(r consumer.Range) bool { return r.Next >= r.End })
	}
	return first, nil
}

// skipEarlier passes over the input that is earlier than all of the window's records.
func (w *window) skipEarlier(ctx context.Context, first *earliestSeen) error {
	if len(first.offsets) == 0 {
		return nil
	}
	logs, err := w.readable(ctx, w.inputs...)
	if err != nil {
		return err
	}
	for _, r := range logs {
		start, err := consumer.OffsetAt(ctx, w.kafka, r, time.UnixMilli(first.millis), w.quietLog)
		if err != nil {
			return err
		}
		if offset, ok := first.offsets[r.Partition]; ok {
			start = min(start, offset)
		}
		w.unread[r.Partition] = start
	}
	return nil
}

// catchUp notes all that the output and the input hold now. It is not safe for concurrent use.
func (w *window) catchUp(ctx context.Context) error {
	if w.size() == 0 {
		return nil
	}
	topics := slices.Clone(w.outputs)
	if w.readsAhead() {
		topics = append(topics, w.inputs...)
		if w.letters != "" {
			topics = append(topics, w.letters)
		}
	}
	logs, err := w.readable(ctx, topics...)
	if err != nil {
		return err
	}
	for i, r := range logs {
		logs[i].Next = max(r.Start, w.unread[r.Partition])
	}
	if err := w.scan(ctx, logs, w.note); err != nil {
		return err
	}
	for _, r := range logs {
		w.unread[r.Partition] = r.End
	}
	return nil
}

func (w *window) note(ctx context.Context, r record.Record) error {
	// One record that is only too large is no deletion.
	if r.Unread != nil && r.Unread.Bytes == 0 && !w.SkipUnreadable {
		return fmt.Errorf("the records from %s to offset %d may delete posts, and cannot be read (%s): let an intact replica lead, or give --skip-unreadable",
			r.Source.Place(), r.LastOffset(), r.Fault)
	}
	if i := slices.Index(w.outputs, r.Source.Topic); i >= 0 {
		if k := keyOf(string(r.Key)); w.tracks(k) {
			if source, ours := producer.SourceOf(r); ours {
				v := versionOf(source).quotedBy(r)
				if w.tasks[i] == record.SkippedList && removesAccount(r.Value) {
					w.noteRemoval(k, v)
				}
				w.noteMessage(k, v, 1<<i, r.Value == nil)
			}
		}
		return nil
	}
	c, err := w.changeOf(ctx, r)
	if c.RemovesAccount {
		w.noteRemoval(keyOf(c.Version), c.version)
	} else if c.Version != "" && (c.AccountEvent || !w.ownTopics) {
		w.noteRecord(keyOf(c.Version), c.version, false)
	}
	for _, id := range c.Deleted {
		w.noteRecord(keyOf(id), c.version, true)
	}
	return err
}

func removesAccount(listing []byte) bool {
	var message struct{ Reason record.Cause }
	return json.Unmarshal(listing, &message) == nil && message.Reason == record.AccountRemoved
}

// dateTombstones asks the input for the times that decide whether an undated tombstone stands.
func (w *window) dateTombstones(ctx context.Context) error {
	offsets := map[cluster.Partition][]int64{}
	for k, v := range w.undated {
		if w.lookUp(k).latest == v && !w.entries[k].latest.is(v) {
			offsets[v.partition.Value()] = append(offsets[v.partition.Value()], v.offset)
		}
	}
	for _, unsorted := range offsets {
		slices.Sort(unsorted)
	}
	return w.scanAround(ctx, offsets, w.note)
}

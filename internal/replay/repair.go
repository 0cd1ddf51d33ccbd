package replay

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

// repairBatch bounds the records and messages that repairs hold.
const repairBatch = 256

// repair ends an id's stale topics in what its latest version gives.
type repair struct {
	id string
	entry
	// refused says that the last repair with this version did not reach every topic.
	refused bool

	scored bool
	record record.Record
	// values holds the message of each task. One that has none gets a tombstone.
	values map[string][]byte
}

// repair scores each latest version anew, since compaction may have dropped its messages by now.
// If the input no longer has it or it fails, its messages are copied. Without those, tombstones are all that is left.
func (w *window) repair(ctx context.Context, repairs []*repair) error {
	slices.SortFunc(repairs, func(a, b *repair) int {
		return cmp.Or(a.latest.partition.Value().Compare(b.latest.partition.Value()), cmp.Compare(a.latest.offset, b.latest.offset))
	})
	for batch := range slices.Chunk(repairs, repairBatch) {
		for _, r := range batch {
			r.record.Source, r.values = r.latest.source(), map[string][]byte{}
		}
		if err := w.rescore(ctx, batch); err != nil {
			return err
		}
		if err := w.copyMessages(ctx, batch); err != nil {
			return err
		}
		results := make(chan record.Result, len(batch))
		for _, r := range batch {
			result, needed := r.result(w.tasks)
			if needed != 0 {
				results <- result
				w.repaired.Add(1)
			}
			// Only a message that arrives from now on shows that the topic takes it.
			w.update(keyOf(r.id), func(e *entry) { e.stale, e.answered = needed, e.answered&^needed })
			r.record, r.values = record.Record{}, nil
		}
		close(results)
		if err := w.Repairs.Publish(ctx, results); err != nil {
			return err
		}
	}
	return nil
}

// result has a message for each stale topic, but no tombstone to follow another.
func (r *repair) result(tasks []string) (result record.Result, topics topicSet) {
	result = record.Result{Record: r.record, ID: r.id, Outcome: record.Scored}
	for i, task := range tasks {
		if topic := topicSet(1 << i); r.stale&topic != 0 && (r.values[task] != nil || r.results&topic != 0) {
			result.Messages = append(result.Messages, record.Message{Task: task, Value: r.values[task]})
			topics |= topic
		}
	}
	return result, topics
}

func (w *window) rescore(ctx context.Context, repairs []*repair) error {
	wanted := map[string][]*repair{}
	offsets := map[cluster.Partition][]int64{}
	for _, r := range repairs {
		if source := r.record.Source; !r.deletion && !r.refused && slices.Contains(w.inputs, source.Topic) {
			wanted[source.Place()] = append(wanted[source.Place()], r)
			offsets[partitionOf(source)] = append(offsets[partitionOf(source)], source.Offset)
		}
	}
	if len(wanted) == 0 {
		return nil
	}

	records, results := make(chan record.Record), make(chan record.Result)
	stages, ctx := errgroup.WithContext(ctx)
	stages.Go(func() error {
		defer close(records)
		return w.scanAround(ctx, offsets, func(ctx context.Context, r record.Record) error {
			if wanted[r.Source.Place()] == nil {
				return nil
			}
			if c, err := w.changeOf(ctx, r); err != nil || c.authorRemovedIn(w.ledger) {
				return err
			}
			r.Source.Ack = nil
			return send(ctx, records, r)
		})
	})
	stages.Go(func() error { return w.Pipeline.Stream(ctx, records, results) })
	for result := range results {
		for _, r := range wanted[result.Record.Source.Place()] {
			// Other settings may have found another id in this record.
			r.record, r.scored = result.Record, result.Outcome != record.Failed && result.ID == r.id
			for _, m := range result.Messages {
				if cmp.Or(m.Key, result.ID) == r.id {
					r.values[m.Task] = m.Value
				}
			}
		}
	}
	return stages.Wait()
}

// copyMessages reads whole topics, since the ledger keeps no positions for so rare a need.
func (w *window) copyMessages(ctx context.Context, repairs []*repair) error {
	wanted, topics := map[string]*repair{}, map[string]string{}
	for _, r := range repairs {
		for i, topic := range w.outputs {
			if !r.deletion && !r.scored && r.stale&r.answered&(1<<i) != 0 {
				wanted[r.id], topics[topic] = r, w.tasks[i]
			}
		}
	}
	logs, err := w.readable(ctx, slices.Collect(maps.Keys(topics))...)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	return w.scan(ctx, logs, func(_ context.Context, message record.Record) error {
		r := wanted[string(message.Key)]
		if r == nil {
			return nil
		}
		if source, ours := producer.SourceOf(message); ours && r.latest.is(versionOf(source)) {
			mu.Lock()
			defer mu.Unlock()
			r.values[topics[message.Source.Topic]], r.record.Headers = message.Value, message.Headers
		}
		return nil
	})
}

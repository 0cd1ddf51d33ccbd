package rig

import (
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/e2e/audit"
)

// Tail keeps each record of some topics as it is written, before compaction can remove it.
type Tail struct {
	client *Client

	mu      sync.Mutex
	records map[audit.Partition][]*kgo.Record
}

// Tail follows topics with no transactions until the test ends.
func (c *Client) Tail(topics ...string) *Tail {
	tail, reader := &Tail{client: c, records: map[audit.Partition][]*kgo.Record{}}, c.Connect(kgo.ConsumeTopics(topics...))
	go func() {
		for ctx := c.t.Context(); ctx.Err() == nil; {
			// The client rides out faults, and Read notices a gap.
			reader.PollFetches(ctx).EachRecord(func(r *kgo.Record) {
				tail.mu.Lock()
				defer tail.mu.Unlock()
				partition := audit.PlaceOf(r).Partition
				tail.records[partition] = append(tail.records[partition], r)
			})
		}
	}()
	return tail
}

// Read gives all that has been written to a topic so far, each partition in offset order.
func (t *Tail) Read(topic string) (all []*kgo.Record) {
	t.client.t.Helper()
	for partition, end := range t.client.Ends(topic) {
		var seen []*kgo.Record
		Await(t.client.t, "the tail to reach the end", func() bool {
			t.mu.Lock()
			defer t.mu.Unlock()
			seen = t.records[partition]
			return end == 0 || len(seen) > 0 && seen[len(seen)-1].Offset+1 >= end
		})
		if int64(len(seen)) < end {
			t.client.t.Fatalf("the tail saw %d of the %d records of %v", len(seen), end, partition)
		}
		all = slices.Concat(all, seen)
	}
	return all
}

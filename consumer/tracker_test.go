package consumer

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/suasion/suasion/internal/proptest"
)

func TestTheCommittableOffsetIsTheLowestUnacknowledgedAndNeverFalls(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		var tracker tracker
		position := rapid.Int64Range(0, 100).Draw(t, "start")
		tracker.seek(position)
		unacked, previous := map[int64]bool{}, position
		gap := rapid.Int64Range(0, 3)

		t.Repeat(map[string]func(*rapid.T){
			"deliver": func(t *rapid.T) {
				position += gap.Draw(t, "gap")
				tracker.deliver(position, time.Time{})
				unacked[position] = true
				position++
			},
			"pass over markers": func(t *rapid.T) {
				position += gap.Draw(t, "gap")
				tracker.seek(position)
			},
			// Repeats, gaps and offsets not delivered yet are all among these.
			"acknowledge any offset": func(t *rapid.T) {
				offset := rapid.Int64Range(previous-2, position+2).Draw(t, "offset")
				tracker.ack(offset)
				delete(unacked, offset)
			},
			"acknowledge the oldest": func(*rapid.T) {
				tracker.ack(previous)
				delete(unacked, previous)
			},
			"": func(t *rapid.T) {
				want := position
				for offset := range unacked {
					want = min(want, offset)
				}
				got := tracker.committable()
				if got != want || got < previous {
					t.Fatalf("committable is %d after %d, want %d", got, previous, want)
				}
				if len(tracker.unacked) != len(unacked) {
					t.Fatalf("remembers %d offsets for %d unacknowledged records", len(tracker.unacked), len(unacked))
				}
				previous = got
			},
		})
	})
}

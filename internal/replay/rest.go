package replay

import (
	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
)

// Rest gives the bounds of the part of the range that is not finished.
func (s Summary) Rest() (from, to Bound) {
	return s.bound(func(r consumer.Range) int64 { return min(r.Next, r.End) }), s.bound(func(r consumer.Range) int64 { return r.End })
}

func (s Summary) bound(of func(consumer.Range) int64) Bound {
	b := Bound{text: s.offsets(of), offsets: map[cluster.Partition]int64{}}
	for _, r := range s.Plan.Ranges {
		b.offsets[r.Partition] = of(r)
	}
	return b
}

package consumer

import (
	"math"
	"slices"

	"github.com/suasion/suasion/internal/cluster"
)

// unbounded is the End of a range that is read for as long as the consumer runs.
const unbounded = math.MaxInt64

// Range is one partition's offsets from Start up to, but not including, End.
type Range struct {
	Partition  cluster.Partition
	Start, End int64
	// Next is the first offset that is not yet finished.
	Next int64
}

// Plan is a fixed set of ranges, and the progress through them.
type Plan struct {
	Ranges []Range
	// Settings are saved with the plan, to say what it was made for. Kafka keeps 4 KB at most.
	Settings map[string]string
	// Saved says that the plan is kept in its group. LoadPlan and SavePlan set it.
	Saved bool
}

// Offsets counts the plan's offsets. Gaps and transaction markers count too.
func (p Plan) Offsets() (finished, total int64) {
	for _, r := range p.Ranges {
		finished += min(r.Next, r.End) - r.Start
		total += r.End - r.Start
	}
	return finished, total
}

// Done reports whether every range is finished.
func (p Plan) Done() bool {
	return !slices.ContainsFunc(p.Ranges, func(r Range) bool { return r.Next < r.End })
}

func (p Plan) topics() []string {
	var topics []string
	for _, r := range p.Ranges {
		topics = append(topics, r.Partition.Topic)
	}
	return topics
}

// advanced returns a copy of the plan that has got at least as far as offsets.
func (p Plan) advanced(offsets map[cluster.Partition]int64) Plan {
	p.Ranges = slices.Clone(p.Ranges)
	for i, r := range p.Ranges {
		p.Ranges[i].Next = max(r.Next, offsets[r.Partition])
	}
	return p
}

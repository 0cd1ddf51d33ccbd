package cluster

import (
	"cmp"
	"fmt"
)

// Partition names one partition of one topic.
type Partition struct {
	Topic string
	ID    int
}

// String is topic/id.
func (p Partition) String() string { return fmt.Sprintf("%s/%d", p.Topic, p.ID) }

// Compare orders partitions by topic and then by number.
func (p Partition) Compare(other Partition) int {
	return cmp.Or(cmp.Compare(p.Topic, other.Topic), cmp.Compare(p.ID, other.ID))
}

package consumer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"github.com/suasion/suasion/cluster"
)

// Plan is a fixed amount of reading, and how far it has got.
type Plan struct {
	Ranges []Range
	// Terms is saved with the plan, to say what it was made for. Kafka keeps 4 KB at most.
	Terms map[string]string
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
		topics = append(topics, r.Topic)
	}
	return topics
}

// advanced gives a copy of the plan that has got at least as far as offsets.
func (p Plan) advanced(offsets map[partition]int64) Plan {
	p.Ranges = slices.Clone(p.Ranges)
	for i, r := range p.Ranges {
		p.Ranges[i].Next = max(r.Next, offsets[r.partition()])
	}
	return p
}

// rangeNote goes with every commit of a saved plan, so that the ranges and the
// progress through them expire, or are deleted, together.
type rangeNote struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Ranges counts the plan's ranges, since a commit can fail for some partitions only.
	Ranges int               `json:"ranges"`
	Terms  map[string]string `json:"terms"`
}

func (p Plan) commits() map[partition]commit {
	commits := map[partition]commit{}
	for _, r := range p.Ranges {
		note, _ := json.Marshal(rangeNote{r.Start, r.End, len(p.Ranges), p.Terms}) // numbers and strings cannot fail
		commits[r.partition()] = commit{r.Next, string(note)}
	}
	return commits
}

// LoadPlan gives the plan that is saved in a group, or nil if there is none.
func LoadPlan(ctx context.Context, c *cluster.Cluster, group string, log *zap.Logger) (plan *Plan, err error) {
	err = cluster.Retry(ctx, log, readingGroup(group), func() (err error) {
		plan, err = fetchPlan(ctx, c, group)
		return err
	})
	return plan, err
}

// SavePlan saves a plan in a group that has none, and gives the group's plan.
//
// Of processes that race to do so, the last before the first join wins, since
// Kafka refuses this commit from then on. RunPlan therefore reads the plan again
// whenever it has joined.
func SavePlan(ctx context.Context, c *cluster.Cluster, group string, plan Plan, log *zap.Logger) (*Plan, error) {
	var saved *Plan
	err := cluster.Retry(ctx, log, fmt.Sprintf("saving the range in group %q", group), func() (err error) {
		if saved, err = fetchPlan(ctx, c, group); saved != nil || err != nil {
			return err
		}
		saved = &plan
		return storeCommits(ctx, c, group, outsider, plan.commits())
	})
	return saved, err
}

func fetchPlan(ctx context.Context, c *cluster.Cluster, group string) (*Plan, error) {
	commits, err := fetchCommits(ctx, c, group)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	var plan Plan
	for p, stored := range commits {
		var note rangeNote
		if json.Unmarshal([]byte(stored.note), &note) != nil || note.Ranges == 0 {
			return nil, cluster.Permanent(fmt.Errorf("the offset for %s has no range with it, so another program wrote it; "+
				"choose another name, or delete the group", p))
		}
		if note.Ranges > len(commits) {
			return nil, nil
		}
		plan.Terms = note.Terms
		plan.Ranges = append(plan.Ranges, Range{Topic: p.topic, Partition: p.id, Start: note.Start, End: note.End, Next: stored.offset})
	}
	slices.SortFunc(plan.Ranges, func(a, b Range) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	})
	return &plan, nil
}

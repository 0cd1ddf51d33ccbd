package consumer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
)

// rangeMetadata goes with every commit of a saved plan, so that the ranges and
// the progress through them expire, or are deleted, together.
type rangeMetadata struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Ranges counts the plan's ranges, since a commit can fail for some partitions only.
	Ranges   int               `json:"ranges"`
	Settings map[string]string `json:"terms"`
}

func (p Plan) metadata() map[cluster.Partition]string {
	metadata := map[cluster.Partition]string{}
	for _, r := range p.Ranges {
		encoded, _ := json.Marshal(rangeMetadata{r.Start, r.End, len(p.Ranges), p.Settings}) // numbers and strings cannot fail
		metadata[r.Partition] = string(encoded)
	}
	return metadata
}

// LoadPlan returns the plan that is saved in a group, or nil if there is none.
func LoadPlan(ctx context.Context, c *cluster.Cluster, group string, log *zap.Logger) (plan *Plan, err error) {
	err = cluster.Retry(ctx, log, readingGroup(group), func() (err error) {
		plan, err = fetchPlan(ctx, c, group)
		return err
	})
	return plan, err
}

// SavePlan saves a plan in a group that has none, and returns the group's plan.
//
// Of processes that race to do so, the last before the first join wins, since
// Kafka refuses this commit from then on. Run therefore reads the plan again
// whenever it has joined.
func SavePlan(ctx context.Context, c *cluster.Cluster, group string, plan Plan, log *zap.Logger) (*Plan, error) {
	plan.Saved = true
	var saved *Plan
	err := cluster.Retry(ctx, log, fmt.Sprintf("saving the range in group %q", group), func() (err error) {
		if saved, err = fetchPlan(ctx, c, group); saved != nil || err != nil {
			return err
		}
		saved = &plan
		return commitPlan(ctx, c, group, plan)
	})
	return saved, err
}

func commitPlan(ctx context.Context, c *cluster.Cluster, group string, plan Plan) error {
	commits, metadata := map[cluster.Partition]commit{}, plan.metadata()
	for _, r := range plan.Ranges {
		commits[r.Partition] = commit{r.Next, metadata[r.Partition]}
	}
	to := coordinator{cluster: c, group: group, member: nonMember}
	defer to.close()
	return to.commit(ctx, commits)
}

func fetchPlan(ctx context.Context, c *cluster.Cluster, group string) (*Plan, error) {
	commits, err := fetchCommits(ctx, c, group)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	plan := Plan{Saved: true}
	for p, stored := range commits {
		var saved rangeMetadata
		if json.Unmarshal([]byte(stored.metadata), &saved) != nil || saved.Ranges == 0 {
			return nil, cluster.Permanent(fmt.Errorf("the offset for %s has no range with it, so another program wrote it; "+
				"choose another name, or delete the group", p))
		}
		if saved.Ranges > len(commits) {
			return nil, nil
		}
		plan.Settings = saved.Settings
		plan.Ranges = append(plan.Ranges, Range{Partition: p, Start: saved.Start, End: saved.End, Next: stored.offset})
	}
	slices.SortFunc(plan.Ranges, func(a, b Range) int { return a.Partition.Compare(b.Partition) })
	return &plan, nil
}

package consumer

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/suasion/suasion/internal/cluster"
)

// The plan needs no lock. Only awaitPlanDone uses it while a generation's tasks
// run, and only Run's own goroutine at other times.

const (
	progressInterval = 100 * time.Millisecond
	// refreshInterval is how long other members' progress can go unnoticed.
	refreshInterval = time.Second
)

// awaitPlanDone advances the plan by this generation's acknowledgements and the
// other members' commits. It reports whether the plan was finished before ctx ended.
func (g *generation) awaitPlanDone(ctx context.Context) bool {
	for refreshed := time.Now(); sleep(ctx, progressInterval); {
		g.advancePlan(g.trackers.committable())
		if g.Group != "" && !g.finished() && time.Since(refreshed) >= refreshInterval {
			_ = g.refreshProgress(ctx) // outages are left for the readers and the committer to report
			refreshed = time.Now()
		}
		if g.finished() {
			return true
		}
	}
	return false
}

// reloadPlan brings the plan up to date after a join. From then on Kafka lets no
// other process replace a saved plan.
func (c *consumer) reloadPlan(ctx context.Context) error {
	if c.Group == "" {
		return nil
	}
	return cluster.Retry(ctx, c.log, readingGroup(c.Group), func() error {
		if !c.Plan.Saved {
			return c.refreshProgress(ctx)
		}
		saved, err := fetchPlan(ctx, c.cluster, c.Group)
		switch {
		case err != nil:
			return err
		case saved == nil:
			return cluster.Permanent(errors.New("the saved range is gone; was the group deleted?"))
		case !maps.Equal(saved.Settings, c.Plan.Settings):
			return cluster.Permanent(errors.New("another process has saved other work under the same name"))
		}
		*c.Plan = *saved
		c.reportProgress()
		return nil
	})
}

// refreshProgress advances the plan to the group's committed offsets.
func (c *consumer) refreshProgress(ctx context.Context) error {
	commits, err := fetchCommits(ctx, c.cluster, c.Group)
	offsets := map[cluster.Partition]int64{}
	for p, stored := range commits {
		offsets[p] = stored.offset
	}
	c.advancePlan(offsets)
	return err
}

func (c *consumer) advancePlan(offsets map[cluster.Partition]int64) {
	if c.Plan != nil {
		*c.Plan = c.Plan.advanced(offsets)
		c.reportProgress()
	}
}

// reportProgress can share the ranges, because advancing a plan copies them.
func (c *consumer) reportProgress() {
	if c.Plan != nil {
		c.Status.plan.Store(new(*c.Plan))
	}
}

package consumer

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/suasion/suasion/cluster"
)

const (
	progressInterval = 100 * time.Millisecond
	// refreshInterval is how long other members' progress can go unnoticed.
	refreshInterval = time.Second
	// burst is the time's worth of records that may pass at once. With none,
	// every late timer would lower the rate.
	burst = 100 * time.Millisecond
)

var errPlanDone = errors.New("every range is finished")

// PlanConfig says which ranges to read, and where to keep the progress.
type PlanConfig struct {
	Plan Plan
	// Group shares the ranges among its members and keeps their progress.
	// Without one, this process reads them all and commits nothing.
	Group string
	// Saved says that Plan came from LoadPlan or SavePlan.
	Saved bool
	// Rate limits this process to so many records a second. Zero is no limit.
	Rate float64
	// DrainTimeout and Status are as in Config.
	DrainTimeout time.Duration
	Status       *Status
	// Report, if set, is given the progress of all members several times a second.
	Report func(Plan)
}

// RunPlan is Run with an end. It returns once every range is finished, by this
// process or another, or ctx is cancelled, and says how far the plan got.
func RunPlan(ctx context.Context, c *cluster.Cluster, cfg PlanConfig, log *zap.Logger, handle Handler) (Plan, error) {
	if cfg.Plan.Done() {
		return cfg.Plan, nil
	}
	in := Config{Topics: cfg.Plan.topics(), Group: cfg.Group, DrainTimeout: cfg.DrainTimeout, Status: cfg.Status}.withDefaults()
	if err := in.validateDrain(); err != nil {
		return cfg.Plan, err
	}
	run := &planRun{cluster: c, group: cfg.Group, saved: cfg.Saved, status: in.Status, log: log, plan: cfg.Plan}
	if cfg.Rate > 0 {
		run.limiter = rate.NewLimiter(rate.Limit(cfg.Rate), 1+int(min(cfg.Rate*burst.Seconds(), 1e6)))
	}

	ctx, stop := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	var finished *Plan
	watcher.Go(func() {
		if finished = run.awaitDone(ctx, cfg.Report); finished != nil {
			stop(errPlanDone)
		}
	})
	var err error
	if cfg.Group == "" {
		err = run.alone(ctx, in, handle)
	} else {
		log.Info("joining the group; a member that was killed holds it up until its session times out",
			zap.String("group", cfg.Group), zap.Duration("session_timeout", sessionTimeout))
		err = runInGroup(ctx, c, in, log, handle, run.shareOf)
	}
	stop(nil)
	watcher.Wait()
	if finished != nil {
		return *finished, err
	}
	return run.progress(), err
}

// planRun is one call of RunPlan.
type planRun struct {
	cluster *cluster.Cluster
	group   string
	saved   bool
	limiter *rate.Limiter
	status  *Status
	log     *zap.Logger

	// mu is held across requests too, so that a slow answer cannot replace a newer one.
	mu   sync.Mutex
	plan Plan
}

// awaitDone gives the finished plan, or nil if ctx ends first.
func (r *planRun) awaitDone(ctx context.Context, report func(Plan)) *Plan {
	for refreshed := time.Now(); sleep(ctx, progressInterval); {
		if r.group != "" && time.Since(refreshed) >= refreshInterval {
			_ = r.refresh(ctx) // outages are left for the fetchers and the committer to report
			refreshed = time.Now()
		}
		plan := r.progress()
		if report != nil {
			report(plan)
		}
		if plan.Done() {
			return &plan
		}
	}
	return nil
}

// progress includes what this process has finished and not yet committed.
func (r *planRun) progress() Plan {
	r.mu.Lock()
	defer r.mu.Unlock()
	if offsets := r.status.current.Load(); offsets != nil {
		return r.plan.advanced(offsets.committable())
	}
	return r.plan
}

// refresh reads what the group has stored.
func (r *planRun) refresh(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.saved {
		commits, err := fetchCommits(ctx, r.cluster, r.group)
		offsets := map[partition]int64{}
		for p, stored := range commits {
			offsets[p] = stored.offset
		}
		r.plan = r.plan.advanced(offsets)
		return err
	}

	plan, err := fetchPlan(ctx, r.cluster, r.group)
	switch {
	case err != nil:
		return err
	case plan == nil:
		return cluster.Permanent(errors.New("the saved range is gone; was the group deleted?"))
	case !maps.Equal(plan.Terms, r.plan.Terms):
		return cluster.Permanent(errors.New("another process has saved other work under the same name"))
	}
	r.plan = *plan
	return nil
}

func (r *planRun) shareOf(ctx context.Context, a assignment) (share, error) {
	if err := cluster.Retry(ctx, r.log, readingGroup(r.group), func() error { return r.refresh(ctx) }); err != nil {
		return share{}, err
	}
	assigned := a.positions()
	work := r.unfinished(func(p partition) bool {
		_, ours := assigned[p]
		return ours
	})
	work.revoked = a.revoked
	work.store = func(offsets map[partition]int64) error { return r.commit(author{int(a.ID), a.MemberID}, offsets) }
	return work, nil
}

// commit repeats unchanged offsets, which mends one that a late commit moved back.
func (r *planRun) commit(by author, offsets map[partition]int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var planned map[partition]commit
	if r.saved {
		planned = r.plan.commits()
	}
	commits := map[partition]commit{}
	for p, offset := range offsets {
		commits[p] = commit{offset, planned[p].note}
	}
	if err := storeCommits(context.Background(), r.cluster, r.group, by, commits); err != nil {
		return err
	}
	r.plan = r.plan.advanced(offsets)
	return nil
}

// alone takes more than one generation only when a topic gains partitions.
func (r *planRun) alone(ctx context.Context, cfg Config, handle Handler) error {
	topics, err := watchTopics(ctx, r.cluster, cfg.Topics, r.log)
	for err == nil && ctx.Err() == nil {
		work := r.unfinished(func(partition) bool { return true })
		work.revoked, work.store = context.Background(), r.remember
		g := generation{cluster: r.cluster, share: work, topics: topics, drainTimeout: cfg.DrainTimeout, status: r.status, log: r.log}
		err = g.run(ctx, handle)
	}
	return unlessStopped(ctx, err)
}

func (r *planRun) remember(offsets map[partition]int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.plan = r.plan.advanced(offsets)
	return nil
}

func (r *planRun) unfinished(ours func(partition) bool) share {
	r.mu.Lock()
	defer r.mu.Unlock()
	work := share{positions: map[partition]int64{}, ends: map[partition]int64{}, limiter: r.limiter}
	for _, rest := range r.plan.Ranges {
		if p := rest.partition(); ours(p) && rest.Next < rest.End {
			work.positions[p], work.ends[p] = rest.Next, rest.End
		}
	}
	return work
}

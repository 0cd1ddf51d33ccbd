package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

// OwnSuffix ends the prefix of a replay's own topics.
const OwnSuffix = ".replay"

// pollInterval paces the checks after writing, and the wait for a window to be finished.
const pollInterval = 200 * time.Millisecond

// Guard is what it takes to keep a superseded result from being the last message for its id.
type Guard struct {
	Pipeline *pipeline.Pipeline
	// Repairs is a producer that nothing else uses.
	Repairs *producer.Producer
	// Inputs are the configured input topics.
	Inputs []string
	// Window is about the most ids to hold in memory. Zero is DefaultWindow.
	Window int
	// SkipUnreadable goes on past batches of the history that cannot be read, although they may hold deletions.
	SkipUnreadable bool
}

// guard stands between the consumer and its handler. It leaves out the records that
// its window knows to be superseded. Since a later one can arrive between that check and
// the write, it holds back each acknowledgement until settle.go has checked again.
type guard struct {
	Guard
	kafka  *cluster.Cluster
	status *consumer.Status
	// quietLog is for the scans, which are many and would each repeat a warning.
	log, quietLog *zap.Logger
	windowSize    int
	// scans is what every scan is configured with, besides its plan.
	scans consumer.Config

	// outputs holds the topic of each of tasks. A topicSet counts in this order.
	tasks, outputs []string
	// letters is the dead-letter topic, if that is what the plan reads.
	letters string
	// ownTopics says that the output is a replay's own. It holds the range as it was,
	// since no live service would add the result of a later edit.
	ownTopics bool

	opening sync.Mutex
	current atomic.Pointer[window]

	superseded, repaired atomic.Int64
}

func newGuard(c *cluster.Cluster, status *consumer.Status, options Options, letters string) (*guard, error) {
	log := options.Display.Log()
	g := &guard{
		Guard: *options.Guard, kafka: c, status: status, log: log, letters: letters,
		windowSize: cmp.Or(options.Guard.Window, DefaultWindow), ownTopics: strings.HasSuffix(options.OutputPrefix, OwnSuffix),
		scans: consumer.Config{Rack: options.Rack, MaxRecordBytes: options.MaxRecordBytes},
		quietLog: log.WithOptions(zap.IncreaseLevel(zap.WarnLevel), zap.WrapCore(func(core zapcore.Core) zapcore.Core {
			return zapcore.NewSamplerWithOptions(core, logInterval, 1, 0)
		})),
	}
	g.tasks = append(g.Pipeline.Outputs(), record.SkippedList)
	if len(g.tasks) > maxTopics {
		return nil, fmt.Errorf("there are more than %d tasks: run them in parts, with --tasks", maxTopics-1)
	}
	for _, task := range g.tasks {
		g.outputs = append(g.outputs, producer.Topics{Prefix: options.OutputPrefix}.Task(task))
	}
	return g, nil
}

// readsAhead reports whether later input counts before the output shows it. A dead
// letter outlives its post, so a redrive looks for deletions wherever it writes.
func (g *guard) readsAhead() bool { return !g.ownTopics || g.letters != "" }

// inputTopics adds the configured topics to those that the records came from. If the two
// have none in common, as in a redrive with the default topic, the setting is about something else.
func (g *guard) inputTopics(sources []string) []string {
	if slices.ContainsFunc(sources, func(topic string) bool { return slices.Contains(g.Inputs, topic) }) {
		sources = append(sources, g.Inputs...)
	}
	return slices.Compact(slices.Sorted(slices.Values(sources)))
}

// around guards a handler. When stop ends, a window that is being opened is given up.
func (g *guard) around(stop context.Context, handle consumer.Handler) consumer.Handler {
	return func(ctx context.Context, partitions []<-chan record.Record) error {
		// In a shared job, other processes have written since the last generation.
		if w := g.current.Load(); w != nil {
			if err := w.catchUp(ctx); err != nil {
				return err
			}
		}
		stages, ctx := errgroup.WithContext(ctx)
		admitting, drain := context.WithCancel(ctx)
		defer drain()
		defer context.AfterFunc(stop, drain)()

		s := newSettler(g)
		var admitted []<-chan record.Record
		var writers sync.WaitGroup
		for _, records := range partitions {
			out := make(chan record.Record)
			admitted = append(admitted, out)
			writers.Add(1)
			stages.Go(func() error {
				defer writers.Done()
				defer close(out)
				defer drain() // another partition may be waiting for this one to finish the window
				return each(ctx, records, func(r record.Record) error {
					if err := g.admit(ctx, admitting, r, s, out); admitting.Err() == nil {
						return err
					}
					return nil // it stays unacknowledged, and the channel is about to close
				})
			})
		}
		writers.Add(1)
		stages.Go(func() error {
			defer writers.Done()
			return handle(ctx, admitted)
		})
		stages.Go(func() error {
			writers.Wait()
			close(s.finished)
			return nil
		})
		stages.Go(func() error { return s.run(ctx) })
		return stages.Wait()
	}
}

// admit passes a record on, or leaves it out. Either way the settler acknowledges it.
func (g *guard) admit(ctx, admitting context.Context, r record.Record, s *settler, out chan<- record.Record) error {
	if err := admitting.Err(); err != nil {
		return err
	}
	w, err := g.windowFor(admitting, r.Source)
	if err != nil {
		return err
	}
	c, err := g.changeOf(admitting, r)
	if err != nil {
		return err
	}
	u := unsettled{window: w, ids: c.ids(), ack: r.Source.Ack}
	if err := s.begin(admitting, u); err != nil {
		return err
	}
	if u.leftOut = c.supersededIn(w.ledger); u.leftOut {
		s.finished <- u
		return nil
	}
	r.Source.Ack = func() { s.finished <- u }
	return send(ctx, out, r)
}

// windowFor returns a window that covers a record. It opens the next one only when every
// partition has finished its part of the last, so that each reading of the history does full work.
func (g *guard) windowFor(ctx context.Context, at record.Source) (*window, error) {
	p := partitionOf(at)
	if w := g.current.Load(); w.covers(p, at.Offset) {
		return w, nil
	}
	g.opening.Lock()
	defer g.opening.Unlock()
	last := g.current.Load()
	if last.covers(p, at.Offset) {
		return last, nil
	}
	for slices.ContainsFunc(g.assigned(), func(r consumer.Range) bool { return last.covers(r.Partition, r.Next) }) {
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	g.current.Store(nil)

	// A plan that fits is taken whole, so that a rebalance needs no new window.
	plan := g.status.Plan()
	left := slices.Clone(plan.Ranges)
	if finished, total := plan.Offsets(); total-finished > int64(g.windowSize) {
		left = g.assigned()
	}
	for i := range left {
		if left[i].Partition == p {
			left[i].Next = at.Offset
		}
	}
	w, err := g.openWindow(ctx, slices.DeleteFunc(left, func(r consumer.Range) bool { return r.Next >= r.End }))
	g.current.Store(w)
	return w, err
}

// assigned gives this process's ranges, with their progress.
func (g *guard) assigned() []consumer.Range {
	ours := map[cluster.Partition]bool{}
	for _, status := range g.status.Partitions() {
		ours[status.Partition] = true
	}
	return slices.DeleteFunc(slices.Clone(g.status.Plan().Ranges), func(r consumer.Range) bool { return !ours[r.Partition] })
}

package service

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/bits-and-blooms/bloom/v3"
	"go.uber.org/zap"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

const (
	// The filter takes 8 MiB. It mistakes one id in 6,000 when it holds two million, and one in 25 at ten million.
	filterBits, filterHashes = 1 << 26, 4
	// flagsWait is how long a new assignment waits for the flagged topic to be read.
	flagsWait = 10 * time.Second
	flagsPoll = time.Second
)

// flags withdraws the flag of a post that is scored again and is no longer flagged. Nothing
// in a record shows that its id was sent before, or that an older model flagged it, so flags
// remembers the ids on the flagged topic. In doubt it gives a tombstone, which does no harm.
type flags struct {
	kafka *cluster.Cluster
	topic string
	// reading is what each reading of the topic is configured with, besides its plan.
	reading consumer.Config
	log     *zap.Logger
	unread  map[cluster.Partition]int64

	mu  sync.Mutex
	ids *bloom.BloomFilter
	// complete says that ids has what other processes had flagged when this one got its partitions.
	complete bool
}

func newFlags(kafka *cluster.Cluster, topic string, reading consumer.Config, log *zap.Logger) *flags {
	return &flags{kafka: kafka, topic: topic, reading: reading, log: log, unread: map[cluster.Partition]int64{}, ids: bloom.New(filterBits, filterHashes)}
}

// withdraw must see each partition's results in order.
func (f *flags) withdraw(result *record.Result) {
	if result.Outcome != record.Scored && result.Cause != record.Foreign {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if result.Flag() != nil {
		f.ids.AddString(result.ID)
		return
	}
	withdrawn := slices.ContainsFunc(result.Messages, func(m record.Message) bool { return m.Task == record.Flagged && m.Key == "" })
	if !withdrawn && (!f.complete || f.ids.TestString(result.ID)) {
		result.Messages = append(result.Messages, record.Message{Task: record.Flagged})
	}
}

// around follows the topic for as long as handle runs.
func (f *flags) around(handle consumer.Handler) consumer.Handler {
	return func(ctx context.Context, partitions []<-chan record.Record) error {
		following, stop := context.WithCancel(ctx)
		var follower sync.WaitGroup
		defer follower.Wait()
		defer stop()

		f.setComplete(false)
		waiting, proceed := context.WithTimeout(ctx, flagsWait)
		defer proceed()
		follower.Go(func() {
			defer proceed()
			if err := f.follow(following, proceed); following.Err() == nil {
				f.setComplete(false)
				f.log.Warn("cannot read the flagged topic, so every post that is not flagged gets a tombstone there; allow Read on it",
					zap.String("topic", f.topic), zap.Error(err))
			}
		})
		<-waiting.Done()
		return handle(ctx, partitions)
	}
}

func (f *flags) setComplete(complete bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.complete = complete
}

// follow goes on after it has caught up, since a replay or a redrive may flag a post too.
func (f *flags) follow(ctx context.Context, caughtUp func()) error {
	for {
		if err := f.catchUp(ctx); err != nil {
			return err
		}
		f.setComplete(true)
		caughtUp()
		select {
		case <-time.After(flagsPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (f *flags) catchUp(ctx context.Context) error {
	// A reading each second must not log each time.
	quiet := f.log.WithOptions(zap.IncreaseLevel(zap.ErrorLevel))
	ranges, err := consumer.Readable(ctx, f.kafka, f.topic, quiet)
	if err != nil {
		return err
	}
	for i, r := range ranges {
		ranges[i].Next = max(r.Start, f.unread[r.Partition])
	}
	cfg := f.reading
	cfg.Plan = &consumer.Plan{Ranges: slices.DeleteFunc(ranges, func(r consumer.Range) bool { return r.Next >= r.End })}
	if len(cfg.Plan.Ranges) == 0 {
		return nil
	}
	err = consumer.Scan(ctx, f.kafka, cfg, quiet, f.remember)
	for _, r := range cfg.Plan.Ranges {
		f.unread[r.Partition] = r.Next
	}
	return err
}

func (f *flags) remember(_ context.Context, message record.Record) error {
	if message.Value != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.ids.Add(message.Key)
	}
	return nil
}

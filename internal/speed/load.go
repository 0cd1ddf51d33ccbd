package speed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// streams stand for a topic's partitions.
const streams = 8

// throughput scores ever larger backlogs until one fills much of the window, and gives that one's size and
// rate. Stopping an endless one would wait for all that is in flight, which is minutes for slow models.
func (t Trial) throughput(ctx context.Context, p *pipeline.Pipeline, window time.Duration, seen *counts) (posts int, rate float64, _ error) {
	for posts = streams; ; posts = min(20*posts, int(0.8*window.Seconds()*rate)) {
		seen.reset()
		started := time.Now()
		if _, err := t.feed(ctx, p, posts, 0); err != nil {
			return 0, 0, err
		}
		took := time.Since(started)
		if rate = float64(posts) / took.Seconds(); took <= window/2 {
			continue
		}
		if seen.isEmpty() {
			return 0, 0, errors.New("none of the tasks applies to these texts")
		}
		return posts, rate, nil
	}
}

// feed streams some posts as JSON records, with one due after each pause. It gives the time from when
// each was due until its result, so a post that could not be sent on time counts as late.
func (t Trial) feed(ctx context.Context, p *pipeline.Pipeline, posts int, pause time.Duration) ([]time.Duration, error) {
	values := make([][]byte, min(posts, len(t.Texts)))
	for i := range values {
		values[i], _ = json.Marshal(map[string]any{"id": i, "text": t.Texts[i]}) // which cannot fail for these types
	}
	waits, started := make([]time.Duration, posts), time.Now()
	late := func(post int) time.Duration { return time.Since(started) - time.Duration(post)*pause }
	group, ctx := errgroup.WithContext(ctx)
	for first := range streams {
		records, results := make(chan record.Record, 64), make(chan record.Result, 64)
		group.Go(func() error { return p.Stream(ctx, records, results) })
		group.Go(func() error {
			defer close(records)
			for post := first; post < posts; post += streams {
				time.Sleep(-late(post))
				select {
				case records <- record.Record{Source: record.Source{Offset: int64(post)}, Value: values[post%len(values)]}:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			return nil
		})
		group.Go(func() error {
			for result := range results {
				if result.Outcome == record.Failed {
					return fmt.Errorf("a post failed: %s", result.Reason)
				}
				post := int(result.Record.Source.Offset)
				waits[post] = late(post)
			}
			return nil
		})
	}
	return waits, group.Wait()
}

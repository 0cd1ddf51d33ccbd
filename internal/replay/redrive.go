package replay

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

// Redrive hands handle the original record of every dead letter that no earlier
// redrive has finished, up to the topic's present end. A record that fails again
// becomes a new letter past that end, which is left for the next redrive.
func Redrive(ctx context.Context, c *cluster.Cluster, options Options, handle consumer.Handler) (Summary, error) {
	if err := options.Validate(); err != nil {
		return Summary{}, err
	}
	topic, group := producer.Topics{Prefix: options.OutputPrefix}.Dead(), options.LiveGroup+".redrive"
	ranges, err := consumer.Unread(ctx, c, topic, group, options.Display.Log())
	if err != nil {
		return Summary{}, err
	}

	var notRedriven atomic.Int64
	summary, err := read(ctx, c, consumer.Plan{Ranges: ranges}, group, topic, options,
		unwrapping(handle, func(letter record.Source, reason error) error {
			notRedriven.Add(1)
			return options.Display.println(describeUnusable(letter, reason, options.OutputPrefix))
		}))
	summary.NotRedriven = notRedriven.Load()
	return summary, err
}

func describeUnusable(letter record.Source, reason error, prefix string) string {
	line := fmt.Sprintf("cannot redrive %s: %v", letter.Place(), reason)
	if stub, ok := errors.AsType[*producer.StubError](reason); ok {
		s := stub.Source
		line += fmt.Sprintf("; while the input topic has it: suasion replay --topic %s --from %d:%d --to %d:%d --output-prefix %s",
			s.Topic, s.Partition, s.Offset, s.Partition, stub.LastOffset+1, prefix)
		if stub.Bytes > 0 {
			line += fmt.Sprintf(" --max-record-bytes %d", stub.Bytes)
		}
	}
	return line
}

// unwrapping turns a handler of records into one of dead letters. Each original
// record carries its letter's acknowledgement. A letter with no record in it is
// acknowledged only after unusable has told the user.
func unwrapping(handle consumer.Handler, unusable func(letter record.Source, reason error) error) consumer.Handler {
	var telling sync.Mutex
	unwrap := func(ctx context.Context, letters <-chan record.Record, originals chan<- record.Record) error {
		defer close(originals)
		for {
			var letter record.Record
			var more bool
			select {
			case letter, more = <-letters:
			case <-ctx.Done():
				return ctx.Err()
			}
			if !more {
				return nil
			}

			original, reason := producer.Original(letter)
			if reason != nil {
				telling.Lock()
				err := unusable(letter.Source, reason)
				telling.Unlock()
				if err != nil {
					return err
				}
				letter.Source.Ack()
				continue
			}
			original.Source.Ack = letter.Source.Ack
			select {
			case originals <- original:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return func(ctx context.Context, partitions []<-chan record.Record) error {
		stages, ctx := errgroup.WithContext(ctx)
		var unwrapped []<-chan record.Record
		for _, letters := range partitions {
			originals := make(chan record.Record)
			unwrapped = append(unwrapped, originals)
			stages.Go(func() error { return unwrap(ctx, letters, originals) })
		}
		stages.Go(func() error { return handle(ctx, unwrapped) })
		return stages.Wait()
	}
}

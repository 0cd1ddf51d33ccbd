package kafkatest

import (
	"context"
	"sync"

	"github.com/suasion/suasion/pipeline/record"
)

// Merged makes a consumer.Handler of a test's loop over one channel. Of a single
// partition it takes only what the loop takes.
func Merged(handle func(context.Context, <-chan record.Record) error) func(context.Context, []<-chan record.Record) error {
	return func(ctx context.Context, partitions []<-chan record.Record) error {
		if len(partitions) == 1 {
			return handle(ctx, partitions[0])
		}
		all := make(chan record.Record)
		var forwarders sync.WaitGroup
		for _, records := range partitions {
			forwarders.Go(func() {
				for rec := range records {
					select {
					case all <- rec:
					case <-ctx.Done():
					}
				}
			})
		}
		go func() {
			forwarders.Wait()
			close(all)
		}()
		return handle(ctx, all)
	}
}

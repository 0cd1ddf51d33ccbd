package service_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/internal/service"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/producer"
)

func TestAStopWithHeavyRecordsAwaitingAdmissionLosesNothing(t *testing.T) {
	const partitions, answers = 24, "out.techniques"
	p, err := pipeline.Open(pipeline.Options{
		Models: []string{modeltest.Toy()}, Tasks: []string{"techniques"}, Runtime: pipeline.Runtime{Library: modeltest.Runtime(), Workers: 1},
	})
	kafkatest.Must(t, err)
	defer func() { _ = p.Close() }()
	k := kafkatest.Start(t, partitions, append(service.OutputTopics("out", p.Outputs()), "posts")...)
	var heavy []*kgo.Record
	for i := range partitions {
		text := fmt.Sprint(i, strings.Repeat(" This is a long secret.", 2000))
		heavy = append(heavy, &kgo.Record{Topic: "posts", Partition: int32(i), Value: fmt.Appendf(nil, `{"id": "%d", "text": %q}`, i, text)})
	}
	k.Produce(heavy...)
	log := kafkatest.NewLog(t)
	runUntil := func(finished int64) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		ended := make(chan error, 1)
		go func() {
			cfg := consumer.Config{Topics: []string{"posts"}, Group: "g", DrainTimeout: time.Millisecond}
			ended <- consumer.Run(ctx, k.Cluster, cfg, log.Logger, service.Handler(p, producer.New(k.Cluster, producer.Topics{Prefix: "out"}, log.Logger)))
		}()
		kafkatest.Eventually(t, func() (any, bool) {
			var committed int64
			if info := k.Fake().GroupInfo("g"); info != nil {
				for _, commit := range info.Commits["posts"] {
					committed += commit.Offset
				}
			}
			return committed, committed >= finished
		})
		stop()
		kafkatest.Must(t, kafkatest.Receive(t, ended))
	}

	runUntil(1)
	runUntil(partitions)

	messages, ids := k.Records(answers), map[string]bool{}
	for _, m := range messages {
		ids[string(m.Key)] = true
	}
	if len(ids) != partitions {
		t.Errorf("%d of %d posts have a result", len(ids), partitions)
	}
}

package consumer_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/kafkatest"
)

func middle() *consumer.Plan {
	return &consumer.Plan{
		Ranges:   []consumer.Range{{Partition: partition(0), Start: 1, Next: 1, End: 3}},
		Settings: map[string]string{"tasks": "spans"},
	}
}

func TestAPlanWithoutAGroupEndsByItselfAndCommitsNothing(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, numbered(5)...)...)
	committing, _ := k.Stall(kmsg.OffsetCommit)
	cfg := consumer.Config{Plan: middle(), Status: new(consumer.Status)}

	m := startReading(t, k, cfg)

	m.expect("1", "2")
	kafkatest.Must(t, m.wait())
	if !cfg.Plan.Done() || !cfg.Status.Plan().Done() || len(m.seen) > 0 {
		t.Errorf("the plan is %+v, its status %+v, and %d more records were read", cfg.Plan, cfg.Status.Plan(), len(m.seen))
	}
	select {
	case <-committing:
		t.Error("an offset was committed")
	default:
	}
}

func TestEveryCommitOfASavedPlanKeepsItsRangeInTheStoredFormat(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1, topic)
	k.Produce(posts(0, numbered(5)...)...)
	wantStored := func(offset int64) {
		t.Helper()
		const metadata = `{"start":1,"end":3,"ranges":1,"terms":{"tasks":"spans"}}`
		if got := k.Fake().GroupInfo(group).Commits[topic][0]; got.Offset != offset || got.Metadata != metadata {
			t.Errorf("the group holds %+v, want offset %d and %s", got, offset, metadata)
		}
	}

	plan, err := consumer.SavePlan(kafkatest.Context(t), k.Cluster, group, *middle(), kafkatest.NewLog(t).Logger)
	kafkatest.Must(t, err)
	wantStored(1)

	kafkatest.Must(t, startReading(t, k, consumer.Config{Plan: plan, Group: group}).wait())
	wantStored(3)
}

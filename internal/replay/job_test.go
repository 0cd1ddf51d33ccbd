package replay_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/pipeline/record"
)

func TestAJobResumesWithItsFirstRangeAndThenHasNothingLeft(t *testing.T) {
	t.Parallel()
	k := filled(t, 5)
	first := newProcess(t).stopAt(3).replay(k, request(t, "47h", "latest", "job"))
	kafkatest.Must(t, first.wait())
	expect(t, "0:1 0:2", first.seen)
	kafkatest.WantError(t, first.summary.Err(), "the same command")
	k.Produce(posts(0, 3)...)

	second := newProcess(t).replay(k, request(t, "47h", "latest", "job"))
	expect(t, "0:3 0:4", second.finish())
	finished, total := second.summary.Plan.Offsets()
	equal(t, [2]int64{4, 4}, [2]int64{finished, total})

	expect(t, "", newProcess(t).replay(k, request(t, "", "", "job")).finish())
	groups, err := k.Admin().ListGroups(kafkatest.Context(t))
	kafkatest.Must(t, err)
	expect(t, jobGroup, groups.Groups())
}

func TestAnEmptyJobStaysEmpty(t *testing.T) {
	t.Parallel()
	k := filled(t, 0, 0)
	expect(t, "", newProcess(t).replay(k, request(t, "earliest", "latest", "job")).finish())
	k.Produce(posts(0, 1)...)
	expect(t, "", newProcess(t).replay(k, request(t, "earliest", "latest", "job")).finish())
}

func TestDeletingItsGroupForgetsAJob(t *testing.T) {
	t.Parallel()
	k := filled(t, 2)
	expect(t, "0:1", newProcess(t).replay(k, request(t, "0:1", "", "job")).finish())
	_, err := k.Admin().DeleteGroup(kafkatest.Context(t), jobGroup)
	kafkatest.Must(t, err)
	expect(t, "0:0 0:1", newProcess(t).replay(k, request(t, "earliest", "", "job")).finish())
}

func TestAJobCannotChangeHalfway(t *testing.T) {
	t.Parallel()
	k := filled(t, 0)
	kafkatest.Must(t, k.Fake().CreateTopic("comments", 1, nil))
	newProcess(t).replay(k, request(t, "48h", "", "job")).finish()

	for want, change := range map[string]func(*replay.Request, *replay.Options){
		"--from 48h, not earliest":      func(r *replay.Request, _ *replay.Options) { *r = request(t, "earliest", "", "job") },
		"--to latest, not 1h":           func(r *replay.Request, _ *replay.Options) { *r = request(t, "", "1h", "job") },
		"--topic posts, not comments":   func(r *replay.Request, _ *replay.Options) { r.Topics = []string{"comments"} },
		"--tasks spans, not discourse":  func(r *replay.Request, _ *replay.Options) { r.Tasks = []string{"discourse"} },
		"--output-prefix out, not live": func(_ *replay.Request, o *replay.Options) { o.OutputPrefix = "live" },
	} {
		p, r := newProcess(t), request(t, "48h", "", "job")
		change(&r, &p.options)
		kafkatest.WantError(t, p.replay(k, r).wait(), want)
	}
}

func TestALongListOfOffsetsFitsBesideACommit(t *testing.T) {
	t.Parallel()
	const partitions = 400
	k := kafkatest.Start(t, partitions, topic)
	var offsets []string
	for partition := range partitions {
		offsets = append(offsets, fmt.Sprintf("posts/%d:0", partition))
	}
	list := strings.Join(offsets, ",")
	newProcess(t).replay(k, request(t, list, list, "job")).finish()

	if size := len(k.Fake().GroupInfo(jobGroup).Commits[topic][0].Metadata); size > 4096 {
		t.Errorf("%d bytes are more than Kafka keeps", size)
	}
	newProcess(t).replay(k, request(t, list, list, "job")).finish()
	kafkatest.WantError(t, newProcess(t).replay(k, request(t, list+"1", list, "job")).wait(), "was started with --from")
}

func TestProcessesShareAJobAndReadEachRecordOnce(t *testing.T) {
	t.Parallel()
	const each = 100
	k := filled(t, each, each, each, each)
	first := newProcess(t)
	reached, open := first.gate()
	first.replay(k, request(t, "earliest", "latest", "job"))
	kafkatest.Receive(t, reached)
	k.Produce(posts(0, 10)...)

	second := newProcess(t).replay(k, request(t, "earliest", "latest", "job"))
	first.log.Await("draining")
	open()

	all := slices.Concat(first.finish(), second.finish())
	equal(t, 4*each, len(all))
	equal(t, 4*each, len(slices.Compact(slices.Sorted(slices.Values(all)))))
	if len(first.seen) < each || len(second.seen) < each {
		t.Errorf("the processes read %d and %d records", len(first.seen), len(second.seen))
	}
}

func TestAProcessThatHasFinishedItsPartitionsStaysToTakeOver(t *testing.T) {
	t.Parallel()
	k := filled(t, 3, 3)
	quitter := newProcess(t)
	quitter.before = func(record.Record) bool { return false }
	quitter.replay(k, request(t, "earliest", "latest", "job"))
	quitter.log.Await("joined the group")

	stayer := newProcess(t).replay(k, request(t, "", "", "job"))
	awaitFinished(t, k, 3)
	quitter.stop()

	expect(t, "0:0 0:1 0:2 1:0 1:1 1:2", stayer.finish())
}

func TestAProcessThatLosesTheRaceToStartAJobTakesTheWinnersRange(t *testing.T) {
	t.Parallel()
	k := filled(t, 2)
	saving, arrive := context.WithCancel(context.Background())
	resumed, resume := context.WithCancel(t.Context())
	k.Fake().ControlKey(kmsg.OffsetCommit.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		if strings.Contains(*r.(*kmsg.OffsetCommitRequest).Topics[0].Partitions[0].Metadata, `"end":2`) {
			arrive()
			k.Fake().SleepControl(func() { <-resumed.Done() })
		}
		return nil, nil, false
	})
	loser := newProcess(t).replay(k, request(t, "earliest", "latest", "job"))
	kafkatest.Receive(t, saving.Done())

	k.Produce(posts(0, 1)...)
	winner := newProcess(t)
	reached, open := winner.gate()
	winner.replay(k, request(t, "earliest", "latest", "job"))
	kafkatest.Receive(t, reached)
	resume()
	loser.log.Await(`"offsets":3`)
	open()

	expect(t, "0:0 0:1 0:2", slices.Sorted(slices.Values(slices.Concat(winner.finish(), loser.finish()))))
	equal(t, winner.summary.Plan, loser.summary.Plan)
}

func TestARangeThatWasOnlyPartlySavedIsSavedAgain(t *testing.T) {
	t.Parallel()
	k := filled(t, 1, 1)
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Topic: topic, Partitions: []int32{1}, Err: kerr.UnknownTopicOrPartition})

	expect(t, "0:0 1:0", newProcess(t).replay(k, request(t, "earliest", "latest", "job")).finish())
}

func TestAnotherProgramsGroupIsNotOverwritten(t *testing.T) {
	t.Parallel()
	k := filled(t, 3)
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, 1, -1)
	kafkatest.Must(t, k.Admin().CommitAllOffsets(kafkatest.Context(t), jobGroup, offsets))

	kafkatest.WantError(t, newProcess(t).replay(k, request(t, "earliest", "", "job")).wait(), jobGroup, "another program")
	equal(t, 1, k.Committed(jobGroup, topic, 0))
}

func TestAForbiddenGroupIsNamed(t *testing.T) {
	t.Parallel()
	k := filled(t, 1)
	k.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetFetch}, Group: jobGroup, Err: kerr.GroupAuthorizationFailed, Count: -1})

	kafkatest.WantError(t, newProcess(t).replay(k, request(t, "earliest", "", "job")).wait(), jobGroup, "Authorization Failed")
}

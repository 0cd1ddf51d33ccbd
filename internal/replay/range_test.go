package replay_test

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/pipeline/record"
)

func TestEveryKindOfBoundGivesAHalfOpenRange(t *testing.T) {
	t.Parallel()
	k := filled(t, 4, 2, 0)
	const all = "0:0 0:1 0:2 0:3 1:0 1:1"
	for _, test := range []struct{ from, to, want string }{
		{"earliest", "latest", all},
		{"earliest", "", all},
		{"2026-01-05", "2026-01-06", all},
		{"1960-01-01", "9999-12-31", all},
		{"2d", "0s", all},
		{"2026-01-05T13:00:00Z", "2026-01-05T15:00:00Z", "0:1 0:2 1:1"},
		{"2026-01-05T14:00:00+01:00", "latest", "0:1 0:2 0:3 1:1"},
		{"2026-01-05T12:00:00.0001Z", "2026-01-05T13:00:00.0001Z", "0:1 1:1"},
		{"46h", "latest", "0:2 0:3"},
		{"0:1,1:0", "0:3, 1:1", "0:1 0:2 1:0"},
		{"posts/0=3", "latest", "0:3"},
		{"earliest", "1:1", "1:0"},
		{"1:1", "1:1000", "1:1"},
		{"latest", "latest", ""},
		{"earliest", "earliest", ""},
		{"earliest", "2026-01-05", ""},
		{"2027-01-01", "latest", ""},
		{"0:500", "0:600", ""},
		{"2:0", "latest", ""},
	} {
		t.Run(test.from+" to "+test.to, func(t *testing.T) {
			expect(t, test.want, newProcess(t).replay(k, request(t, test.from, test.to, "")).finish())
		})
	}
	groups, err := k.Admin().ListGroups(kafkatest.Context(t))
	kafkatest.Must(t, err)
	expect(t, "", groups.Groups())
}

func TestWhatIsNoBoundIsRefused(t *testing.T) {
	for _, text := range []string{
		"", "yesterday", "100", "0", "-48h", "2026-13-01", "2026-01-05T09:30:00", "0:", "0:-1", "0:1,", "0:1,0:2",
		"0:99999999999999999999", "999999999d",
	} {
		if _, err := replay.ParseBound(text, now); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestAnImpossibleRequestIsExplained(t *testing.T) {
	t.Parallel()
	k := filled(t, 4, 2)
	for _, test := range []struct{ from, to, job, want string }{
		{"", "latest", "", "--from is needed"},
		{"", "", "job", `there is no job "job"`},
		{"earliest", "", "a job", "--job"},
		{"24h", "48h", "", "is after --to"},
		{"latest", "earliest", "", "is after --to (offset 0) on posts/0"},
		{"0:3", "0:2", "", "is after --to"},
		{"7:0", "latest", "", "posts/7 is not a partition"},
		{"earliest", "other/0:1", "", "other/0 is not a partition"},
		{"0:0,posts/0:1", "latest", "", "named twice"},
		{"0:0,1:0", "0:2", "", "only one of --from and --to names posts/1"},
	} {
		kafkatest.WantError(t, newProcess(t).replay(k, request(t, test.from, test.to, test.job)).wait(), test.want)
	}
}

func TestSeveralTopicsAreReplayedTogether(t *testing.T) {
	t.Parallel()
	k := filled(t, 1)
	kafkatest.Must(t, k.Fake().CreateTopic("comments", 2, nil))
	k.Produce(&kgo.Record{Topic: "comments", Partition: 1})
	both := func(from string) replay.Request {
		r := request(t, from, "", "")
		r.Topics = []string{topic, "comments", topic}
		return r
	}

	expect(t, "0:0 1:0", newProcess(t).replay(k, both("earliest")).finish())
	expect(t, "1:0", newProcess(t).replay(k, both("comments/1:0")).finish())
	kafkatest.WantError(t, newProcess(t).replay(k, both("0:0")).wait(), "several topics", "comments/0:0")
}

func TestRecordsAndPartitionsAddedAfterTheStartAreLeftOut(t *testing.T) {
	t.Parallel()
	for name, job := range map[string]string{"alone": "", "in a job": "job"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := filled(t, 2)
			fetching, resume := k.Stall(kmsg.Fetch)
			p := newProcess(t).replay(k, request(t, "earliest", "2030-01-01", job))
			kafkatest.Receive(t, fetching)

			_, err := k.Admin().CreatePartitions(kafkatest.Context(t), 1, topic)
			kafkatest.Must(t, err)
			kafkatest.Must(t, k.NewClient().ProduceSync(kafkatest.Context(t), append(posts(0, 3), posts(1, 1)...)...).FirstErr())
			p.log.Await("partitions were added")
			resume()

			expect(t, "0:0 0:1", p.finish())
		})
	}
}

func TestATransactionalRangeEndsAtItsMarkersAndBeforeAnOpenTransaction(t *testing.T) {
	t.Parallel()
	k := filled(t, 0)
	ctx, client := kafkatest.Context(t), k.NewClient(kgo.TransactionalID("writer"))
	write := func() {
		kafkatest.Must(t, client.BeginTransaction())
		kafkatest.Must(t, client.ProduceSync(ctx, posts(0, 2)...).FirstErr())
	}
	for _, how := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort} {
		write()
		kafkatest.Must(t, client.EndTransaction(ctx, how))
	}
	write()

	p := newProcess(t).replay(k, request(t, "earliest", "latest", "job"))
	expect(t, "0:0 0:1", p.finish())
	contains(t, p.log.Text(), "a transaction is open")
	equal(t, 6, k.Committed(jobGroup, topic, 0))
	expect(t, "", newProcess(t).replay(k, request(t, "0:2", "0:5", "")).finish())
	expect(t, "", newProcess(t).replay(k, request(t, "0:4", "0:100", "")).finish())
}

func TestACompactedRangeEndsEvenInAGap(t *testing.T) {
	t.Parallel()
	k := kafkatest.Start(t, 1)
	kafkatest.Must(t, k.Fake().CreateTopic(topic, 1, map[string]string{"cleanup.policy": "compact"}))
	for _, key := range "abbbbc" {
		k.Produce(&kgo.Record{Topic: topic, Key: []byte{byte(key)}, Value: []byte("v")})
	}
	k.Fake().Compact()

	expect(t, "0:0 0:4 0:5", newProcess(t).replay(k, request(t, "earliest", "latest", "")).finish())
	expect(t, "0:0", newProcess(t).replay(k, request(t, "earliest", "0:3", "")).finish())
	expect(t, "", newProcess(t).replay(k, request(t, "0:1", "0:4", "")).finish())
}

func TestOnlyDeletedOffsetsInsideTheRangeCountAsLost(t *testing.T) {
	t.Parallel()
	k := filled(t, 7)
	kafkatest.Must(t, k.Fake().DeleteRecords(topic, 0, 5))
	for _, test := range []struct {
		from, to, want string
		lost           int64
	}{{"earliest", "latest", "0:5 0:6", 0}, {"2020-01-01", "0:6", "0:5", 0}, {"0:2", "0:6", "0:5", 3}, {"0:1", "0:3", "", 2}} {
		p := newProcess(t).replay(k, request(t, test.from, test.to, ""))
		expect(t, test.want, p.finish())
		equal(t, test.lost, p.summary.LostOffsets)
	}
}

func TestALogThatShrinksBelowTheRangeIsAnErrorAndNotAnEndlessWait(t *testing.T) {
	t.Parallel()
	k := filled(t, 5)
	fetching, resume := k.Stall(kmsg.Fetch)
	p := newProcess(t).replay(k, request(t, "earliest", "latest", ""))
	kafkatest.Receive(t, fetching)
	k.Fake().ControlKey(kmsg.ListOffsets.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake().KeepControl()
		response := r.ResponseKind().(*kmsg.ListOffsetsResponse)
		response.Topics = []kmsg.ListOffsetsResponseTopic{{Topic: topic, Partitions: []kmsg.ListOffsetsResponseTopicPartition{{}}}}
		return response, nil, true
	})
	k.Fake().ControlKey(kmsg.Fetch.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		k.Fake().KeepControl()
		response := r.ResponseKind().(*kmsg.FetchResponse)
		response.Topics = []kmsg.FetchResponseTopic{{Topic: topic, Partitions: []kmsg.FetchResponseTopicPartition{{}}}}
		return response, nil, true
	})
	resume()

	kafkatest.WantError(t, p.wait(), "posts/0", "truncated")
}

func TestAReplayWaitsOutAnOutage(t *testing.T) {
	t.Parallel()
	k := filled(t, 2)
	restore := k.Outage()
	p := newProcess(t).replay(k, request(t, "earliest", "latest", "job"))
	p.log.Await("retrying")
	restore()

	expect(t, "0:0 0:1", p.finish())
}

func TestAStoppedReplaySaysHowToGoOn(t *testing.T) {
	t.Parallel()
	k := filled(t, 5)
	stopped := newProcess(t).stopAt(2).replay(k, request(t, "earliest", "latest", ""))
	kafkatest.Must(t, stopped.wait())
	kafkatest.WantError(t, stopped.summary.Err(), "stopped before the end")
	rest := regexp.MustCompile(`--from (\S+) --to (\S+)`).FindStringSubmatch(stopped.summary.Err().Error())

	expect(t, "0:2 0:3 0:4", newProcess(t).replay(k, request(t, rest[1], rest[2], "")).finish())
}

func TestARateLimitHoldsAllPartitionsBackAndDoesNotDelayAStop(t *testing.T) {
	t.Parallel()
	k := filled(t, 50, 50, 50)
	p := newProcess(t)
	p.options.Rate = 1.0 / 3600
	p.replay(k, request(t, "earliest", "latest", "job"))
	awaitFinished(t, k, 1)

	p.stop()
	kafkatest.Must(t, p.wait())
	equal(t, 1, len(p.seen))
	if strings.Contains(p.log.Text(), "deadline missed") {
		t.Error("the stop waited for the limiter")
	}
}

func TestAHandlerErrorEndsTheReplay(t *testing.T) {
	t.Parallel()
	k, p := filled(t, 1), newProcess(t)
	broken := errors.New("the device has failed")
	_, err := replay.Run(t.Context(), k.Cluster, request(t, "earliest", "", ""), p.options,
		func(context.Context, []<-chan record.Record) error { return broken })
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

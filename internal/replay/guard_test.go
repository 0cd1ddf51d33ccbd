package replay_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/replay"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

func TestAReplayRenewsWhatStandsAndLeavesOutTheRest(t *testing.T) {
	s := newSite(t)
	s.serve(s.post(0, "kept"), s.post(0, "deleted"), s.delete(0, "deleted"), s.post(0, "edited"), s.post(0, "again"), s.delete(0, "again"),
		s.post(0, "gone"), s.post(0, "edited"), s.post(0, "again"), s.delete(0, "gone"))

	wantCounts(t, s.replay("earliest", "0:7,1:0"), 5, 0)

	s.wantLog("again: 0:4 -0:5 0:8", "deleted: 0:1 -0:2 -0:2", "edited: 0:3 0:7", "gone: 0:6 -0:9", "kept: 0:0 0:0")
	equal(t, 2, s.scored.Load())
}

func TestTimeOrdersTheRecordsOfDifferentPartitions(t *testing.T) {
	s := newSite(t)
	history := []record.Record{s.post(0, "a"), s.post(0, "deleted"), s.post(0, "edited"), s.delete(1, "deleted"), s.post(1, "edited"), s.post(1, "tie")}
	s.clock = history[4].Source.Timestamp
	for _, r := range append(history, s.delete(0, "tie")) {
		s.serve(r)
	}

	wantCounts(t, s.replay("earliest", ""), 3, 0)

	s.wantLog("a: 0:0 0:0", "deleted: 0:1 -1:0 -1:0", "edited: 0:2 1:1 1:1", "tie: 1:2 -0:3 -0:3")
}

func TestTheInputTellsOfADeletionWhoseTombstoneHasExpired(t *testing.T) {
	s := newSite(t)
	posts := []record.Record{s.post(0, "a"), s.post(0, "b")}
	s.fail(posts...)
	s.serve(s.delete(0, "a"), s.delete(1, "b"))
	s.expire(s.outputs()...)

	wantCounts(t, s.replay("0:0", "0:2"), 2, 0)
	wantCounts(t, s.redrive(), 2, 0)

	s.wantLog()
}

func TestTheOutputTellsOfRecordsThatTheInputHasLost(t *testing.T) {
	s := newSite(t)
	s.fail(s.post(0, "deleted"), s.post(0, "edited"), s.post(0, "kept"), s.post(0, "moved"), s.post(0, "new"))
	s.serve(s.delete(0, "deleted"), s.post(0, "edited"), s.delete(1, "moved"), s.delete(1, "new"))
	s.fail(s.post(0, "new"))
	kafkatest.Must(t, s.Fake().DeleteTopic(topic))

	wantCounts(t, s.redrive(), 4, 0)

	s.wantLog("deleted: -0:5", "edited: 0:6", "kept: 0:2", "moved: -1:0", "new: -1:1 0:7")
}

func TestTheHigherOffsetsOfAnEarlierTopicOfTheSameNameDoNotSupersede(t *testing.T) {
	s := newSite(t)
	s.post(0, "filler")
	s.post(0, "filler")
	s.serve(s.post(0, "a"), s.delete(0, "b"))
	s.fail(s.post(0, "a"))
	kafkatest.Must(t, s.Fake().DeleteTopic(topic))
	kafkatest.Must(t, s.Fake().CreateTopic(topic, 2, nil))
	s.clock = time.Now()
	client := s.NewClient()
	for _, id := range []string{"a", "b"} {
		s.clock = s.clock.Add(time.Second)
		value := fmt.Appendf(nil, `{"id": %q, "text": "The secret is out."}`, id)
		kafkatest.Must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: value, Timestamp: s.clock}).FirstErr())
	}

	wantCounts(t, s.replay("earliest", ""), 0, 0)
	wantCounts(t, s.redrive(), 1, 0)

	s.wantLog("a: 0:2 0:0", "b: -0:3 0:1")
}

func TestOffsetsOutrankTimestampsThatAreOutOfOrder(t *testing.T) {
	s := newSite(t)
	s.fail(postA(s))
	s.clock = s.clock.Add(-time.Hour)
	s.serve(deleteA(s))
	s.expire(topic)

	wantCounts(t, s.redrive(), 1, 0)

	s.wantLog("a: -0:1")
}

func TestAStopDoesNotWaitForTheHistoryToBeRead(t *testing.T) {
	s := newSite(t)
	s.serve(postA(s))
	s.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: answers, Err: kerr.NotLeaderForPartition, Count: -1})
	p := s.startReplay("earliest", "", "")
	p.log.Await("looking for later")
	p.stop()

	kafkatest.Must(t, p.wait())
	kafkatest.WantError(t, p.summary.Err(), "stopped before the end")
	equal(t, false, strings.Contains(p.log.Text(), "drain deadline missed"))
	equal(t, 0, s.scored.Load())
}

func TestALaterRecordInAnotherInputTopicCounts(t *testing.T) {
	s := newSite(t)
	kafkatest.Must(t, s.Fake().CreateTopic("removals", 1, nil))
	s.fail(s.post(0, "a"))
	s.Produce(&kgo.Record{Topic: "removals", Key: []byte("a")})
	p, handle := s.process()
	p.options.Guard.Inputs = []string{topic, "removals"}

	p.redrive(s.Kafka, handle).finish()

	wantCounts(t, p.summary, 1, 0)
	s.wantLog()
}

func TestWhereTheServiceIsBehindItsSupersededResultsAreReplaced(t *testing.T) {
	s := newSite(t)
	s.serve(s.post(0, "deleted"), s.post(0, "edited"))
	s.post(0, "unseen")
	late := []record.Record{s.delete(0, "deleted"), s.post(0, "edited"), s.delete(0, "unseen")}

	wantCounts(t, s.replay("0:0", "0:3"), 3, 2)
	s.wantLog("deleted: 0:0 -0:3", "edited: 0:1 0:4")

	s.serve(late...)
	wantCounts(t, s.replay("0:0", "0:3"), 3, 0)
}

func TestARecordThatArrivesBetweenTheCheckAndTheWriteEndsUpLast(t *testing.T) {
	for name, c := range map[string]struct {
		first, later func(*site) record.Record
		// forget is what Kafka drops before the write.
		forget []string
		want   string
	}{
		"a deletion":                        {postA, deleteA, nil, "a: -0:1 0:0 -0:1"},
		"an edit":                           {postA, postA, nil, "a: 0:1 0:0 0:1"},
		"an edit on another partition":      {postA, func(s *site) record.Record { return s.post(1, "a") }, nil, "a: 1:0 0:0 1:0"},
		"a post made anew":                  {deleteA, postA, nil, "a: 0:1 -0:0 0:1"},
		"an edit that the input has lost":   {postA, postA, []string{topic}, "a: 0:1 0:0 0:1"},
		"an edit that compaction has taken": {postA, postA, []string{"out.techniques", answers}, "a: 0:0 0:1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			c.first(s)
			reached, resume := s.pause()
			p := s.startReplay("earliest", "", "")
			kafkatest.Receive(t, reached)
			s.serve(c.later(s))
			s.expire(c.forget...)
			resume()

			p.finish()
			wantCounts(t, p.summary, 0, 1)
			s.wantLog(c.want)
		})
	}
}

func postA(s *site) record.Record   { return s.post(0, "a") }
func deleteA(s *site) record.Record { return s.delete(0, "a") }

func TestAStopFinishesTheRepair(t *testing.T) {
	s := newSite(t)
	postA(s)
	reached, resume := s.pause()
	p := s.startReplay("earliest", "", "")
	kafkatest.Receive(t, reached)
	s.serve(deleteA(s))
	p.stop()
	p.log.Await("draining")
	resume()

	p.finish()
	s.wantLog("a: -0:1 0:0 -0:1")
}

func TestResumingMendsWhatWasWrittenAndNotChecked(t *testing.T) {
	s := newSite(t)
	first := postA(s)
	p, _ := s.process()
	killed := errors.New("killed")
	_, err := replay.Run(t.Context(), s.Cluster, request(t, "earliest", "", "job"), p.options,
		kafkatest.Merged(func(_ context.Context, records <-chan record.Record) error {
			r := <-records
			s.serve(postA(s), first)
			r.Source.Ack()
			return killed
		}))
	equal(t, true, errors.Is(err, killed))
	equal(t, 0, s.Committed(jobGroup, topic, 0))

	resumed := s.startReplay("", "", "job")

	resumed.finish()
	wantCounts(t, resumed.summary, 1, 1)
	s.wantLog("a: 0:1 0:0 0:1")
}

func TestAnEditThatFailsSupersedesAndJunkDoesNot(t *testing.T) {
	s := newSite(t)
	s.configure(pipeline.Input{MaxTextBytes: 100})
	s.serve(s.post(0, "edited"), s.essay(0, "edited"), s.post(0, "kept"), s.send(0, "kept", []byte(`{"id": "kept", "likes": 3}`)))

	wantCounts(t, s.replay("0:0", "0:3"), 1, 1)
	s.wantLog("edited: 0:0 -0:1", "kept: 0:2 0:2")

	s.configure(pipeline.Input{})
	s.redrive()
	equal(t, "0:1", last(s.log(answers)["edited"]))
}

func last(messages []string) string { return strings.Join(messages[max(0, len(messages)-1):], "") }

func TestOfTwoLettersAboutOnePostOnlyTheLaterIsScored(t *testing.T) {
	s := newSite(t)
	first, second := postA(s), s.post(1, "a")
	s.fail(second, first)
	s.expire(topic)

	wantCounts(t, s.redrive(), 1, 0)

	s.wantLog("a: 1:0")
}

func TestIDsAreReadWithTheRedrivesSettings(t *testing.T) {
	s := newSite(t)
	for _, value := range []string{`{"uri": "a", "body": "The secret is out."}`, `{"uri": "b", "body": "The secret is out."}`, `{"uri": "a", "gone": true}`} {
		s.serve(s.send(0, "author", []byte(value)))
	}
	s.configure(pipeline.Input{ID: "uri", Text: []string{"body"}, DeletedWhen: []string{"gone"}})

	wantCounts(t, s.redrive(), 1, 0)

	s.wantLog("a: -0:2", "b: 0:1")
}

func TestAReplaysOwnTopicsHoldItsRangeAndNeverGoBack(t *testing.T) {
	s := newSite(t)
	s.prefix = own
	for _, id := range []string{"deleted", "edited", "edited later"} {
		s.post(0, id)
	}
	s.delete(0, "deleted")
	s.post(1, "edited")
	s.post(0, "edited later")

	wantCounts(t, s.replay("0:3,1:0", "0:4,1:1"), 0, 0)
	wantCounts(t, s.replay("0:0", "0:3"), 2, 0)

	s.wantLog("deleted: -0:3", "edited later: 0:2", "edited: 1:0")
}

func TestEditHistoriesAndRemovedAccountsStayDeleted(t *testing.T) {
	for _, forgotten := range []string{topic, "output"} {
		t.Run("without the "+forgotten, func(t *testing.T) {
			s := newSite(t)
			s.configure(pipeline.Input{Preset: "x"})
			tweet := func(id, author, history string) record.Record {
				return s.send(0, "", fmt.Appendf(nil, `{"data": {"id": %q, "author_id": %q, "text": "The secret is out.", "edit_history_tweet_ids": [%s]}}`, id, author, history))
			}
			account := func(event, author string) record.Record {
				return s.send(1, "", fmt.Appendf(nil, `{"data": {%q: {"user": {"id": %q}}}}`, event, author))
			}
			s.fail(tweet("1", "edits", `"1"`), tweet("2", "leaves", `"2"`), tweet("3", "returns", `"3"`))
			s.serve(tweet("4", "edits", `"1", "4"`), account("user_delete", "leaves"), account("user_suspend", "returns"), account("user_unsuspend", "returns"))
			if forgotten == topic {
				s.expire(topic)
			} else {
				s.expire(s.outputs()...)
			}

			wantCounts(t, s.redrive(), 2, 0)

			log := s.log(answers)
			equal(t, []string{"", "0:2"}, []string{last(log["2"]), last(log["3"])})
			equal(t, false, last(log["1"]) == "0:0")
		})
	}
}

// firstVersionTombstones writes a deletion's tombstones without its time, as the first version did.
func (s *site) firstVersionTombstones(deletion record.Record) {
	partition := kafka.Murmur2Balancer{}.Balance(kafka.Message{Key: deletion.Key}, 0, 1)
	for _, name := range s.outputs()[:2] {
		s.Produce(&kgo.Record{Topic: name, Partition: int32(partition), Key: deletion.Key, Headers: []kgo.RecordHeader{
			{Key: producer.HeaderSourceTopic, Value: []byte(topic)},
			{Key: producer.HeaderSourcePartition, Value: []byte(strconv.Itoa(deletion.Source.Partition))},
			{Key: producer.HeaderSourceOffset, Value: []byte(strconv.FormatInt(deletion.Source.Offset, 10))},
		}})
	}
}

func TestTheFirstVersionsTombstonesCount(t *testing.T) {
	t.Run("against an earlier post", func(t *testing.T) {
		s := newSite(t)
		s.fail(postA(s))
		s.firstVersionTombstones(s.delete(1, "a"))
		s.expire(topic)
		wantCounts(t, s.redrive(), 1, 0)
		s.wantLog("a: -1:0")
	})
	t.Run("but not against one made anew", func(t *testing.T) {
		s := newSite(t)
		s.firstVersionTombstones(s.delete(1, "a"))
		s.fail(postA(s))
		wantCounts(t, s.redrive(), 0, 0)
		s.wantLog("a: -1:0 0:0")
	})
}

func TestASharedJobOfManyWindowsLeavesOutTheSame(t *testing.T) {
	s := newSite(t)
	s.window = 8
	var want []string
	// The partitions differ in length, and every third post is deleted on the other one.
	for i := range 24 {
		id := fmt.Sprint(100 + i)
		if r := s.post(min(1, i%4), id); i%3 > 0 {
			want = append(want, fmt.Sprintf("%s: %d:%d", id, r.Source.Partition, r.Source.Offset))
		}
	}
	for i := 0; i < 24; i += 3 {
		s.delete(1-min(1, i%4), fmt.Sprint(100+i))
	}

	first := s.startReplay("earliest", "0:6,1:18", "job")
	first.log.Await("the history is read")
	second := s.startReplay("earliest", "0:6,1:18", "job")

	first.finish()
	second.finish()
	s.wantLog(want...)
	equal(t, 8, first.summary.Superseded+second.summary.Superseded)
	if windows := strings.Count(first.log.Text()+second.log.Text(), "the history is read"); windows < 3 {
		t.Errorf("24 ids were held in %d windows of 8", windows)
	}
}

func TestATopicThatMayNotBeReadStopsItBeforeAnyWrite(t *testing.T) {
	for _, forbidden := range []string{topic, answers} {
		t.Run(forbidden, func(t *testing.T) {
			s := newSite(t)
			s.fail(postA(s))
			s.serve(s.post(0, "b"))
			s.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: forbidden, Err: kerr.TopicAuthorizationFailed, Count: -1})
			p, handle := s.process()

			kafkatest.WantError(t, p.redrive(s.Kafka, handle).wait(), forbidden, "allow Read")

			equal(t, 0, s.scored.Load())
		})
	}
}

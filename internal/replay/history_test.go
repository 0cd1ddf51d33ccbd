package replay_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

func TestARedriveIntoAReplaysOwnTopicsHeedsLaterDeletionsButNotEdits(t *testing.T) {
	s := newSite(t)
	s.prefix = own
	failures := make(chan record.Result, 3)
	for _, id := range []string{"deleted", "edited", "moved"} {
		failures <- record.Result{Record: s.post(0, id), Outcome: record.Failed}
	}
	close(failures)
	kafkatest.Must(t, s.producer().Publish(t.Context(), failures))
	s.delete(0, "deleted")
	s.post(0, "edited")
	s.delete(1, "moved")

	wantCounts(t, s.redrive(), 2, 0)

	s.wantLog("edited: 0:1")
}

// corrupt makes every fetch of a topic's partition bring one batch that fails its checksum.
func (s *site) corrupt(name string, partition int32) {
	batch := kmsg.RecordBatch{Length: 49, Magic: 2, NumRecords: 1}
	s.Fake().ControlKey(kmsg.Fetch.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		s.Fake().KeepControl()
		request := r.(*kmsg.FetchRequest)
		for _, topic := range request.Topics {
			for _, p := range topic.Partitions {
				if topic.Topic == name && p.Partition == partition {
					answer := kmsg.NewFetchResponseTopicPartition()
					answer.Partition, answer.HighWatermark, answer.LastStableOffset, answer.RecordBatches = partition, 1, 1, batch.AppendTo(nil)
					topics := []kmsg.FetchResponseTopic{{Topic: name, Partitions: []kmsg.FetchResponseTopicPartition{answer}}}
					return &kmsg.FetchResponse{Version: request.Version, Topics: topics}, nil, true
				}
			}
		}
		return nil, nil, false
	})
}

func TestACorruptBatchThatMayHideADeletionStopsItBeforeAnyWrite(t *testing.T) {
	s := newSite(t)
	s.fail(postA(s))
	s.delete(1, "a")
	s.corrupt(topic, 1)

	p, handle := s.process()
	kafkatest.WantError(t, p.redrive(s.Kafka, handle).wait(), "posts/1/0", "--skip-unreadable")
	equal(t, 0, s.scored.Load())

	p, handle = s.process()
	p.options.Guard.SkipUnreadable = true
	p.redrive(s.Kafka, handle).finish()
	s.wantLog("a: 0:0")
}

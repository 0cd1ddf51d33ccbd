package delivery_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/e2e/audit"
	"github.com/suasion/suasion/internal/e2e/rig"
	"github.com/suasion/suasion/internal/kafkatest"
)

var smallMessages = map[string]string{"max.message.bytes": "4096"}

// bulky is a post whose "author" field makes it, and any result that copies it, too large for smallMessages.
func bulky(site *rig.Site, id string) *kgo.Record {
	r := post(site, id)
	r.Value = fmt.Appendf(nil, `{"id": %q, "text": %q, "author": %q}`, id, rig.Text(1), kafkatest.Noise(8192))
	return r
}

func TestAnOversizedResultBecomesADeadLetterAndBlocksNothing(t *testing.T) {
	site := newSite(t)
	site.Create(1, smallMessages, site.Output("techniques"))
	site.CreateAll(1)
	large := bulky(site, "large")
	site.Produce(post(site, "before"), large, post(site, "after"))
	service := site.Run("--copy-fields", "author")
	site.AwaitCaughtUp(service)

	wantMetric(t, service, 1, "suasion_refused_results_total")
	wantKeys(t, site, site.Output("techniques"), "before", "after")
	dead := site.Read(site.Output("dead"))
	if len(dead) != 1 || !bytes.Equal(dead[0].Value, large.Value) || !strings.Contains(audit.Header(dead[0], "suasion-reason"), "too large") {
		t.Fatalf("want the whole record as the one dead letter, with its reason; got %d", len(dead))
	}
}

func TestResultsTooLargeOnlyTogetherAreAllWritten(t *testing.T) {
	site := newSite(t)
	site.Create(1, smallMessages, rig.OutputTopics(site.Prefix)...)
	site.CreateAll(1)
	site.Produce(rig.NewFeed(site.Input, 1, 1).Mixed(300)...)
	site.Finish(site.Run())
	rig.Must(t, site.Audit().ExactlyOnce())
}

func TestAnOversizedDeadLetterLeavesAStubThatNamesItsSource(t *testing.T) {
	site := newSite(t)
	site.Create(1, smallMessages, site.Output("dead"))
	site.CreateAll(1)
	broken := bulky(site, "broken")
	broken.Value = broken.Value[1:]
	site.Produce(broken, post(site, "after"))
	site.Finish(site.Run())

	wantKeys(t, site, site.Output("techniques"), "after")
	dead := site.Read(site.Output("dead"))
	if len(dead) != 1 || sourceOf(t, dead[0]) != audit.PlaceOf(broken) || audit.Header(dead[0], "suasion-omitted") != "value" {
		t.Fatalf("want one stub for %s; got %v", audit.PlaceOf(broken), dead)
	}
}

func TestAKeylessDeadLetterReachesACompactedTopic(t *testing.T) {
	site := newSite(t)
	site.Create(1, map[string]string{"cleanup.policy": "compact"}, rig.OutputTopics(site.Prefix)...)
	site.CreateAll(1)
	site.Produce(&kgo.Record{Topic: site.Input, Value: []byte("not JSON")})
	site.Finish(site.Run())
	if dead := site.Read(site.Output("dead")); len(dead) != 1 || string(dead[0].Value) != "not JSON" {
		t.Fatalf("want the record as the one dead letter; got %v", dead)
	}
}

func TestAPostThatBreaksInferenceIsDeadLetteredAndItsBatchIsUnharmed(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	feed := rig.NewFeed(site.Input, 1, 1)
	var records, sound []*kgo.Record
	for _, poison := range rig.Poisons {
		neighbours := feed.Posts(100)
		records = slices.Concat(records, neighbours[:50], []*kgo.Record{rig.Post(site.Input, 0, poison, poison+" "+rig.Text(1))}, neighbours[50:])
		sound = append(sound, neighbours...)
	}
	site.Produce(records...)
	site.Finish(site.Run("--batch-wait", "100ms"))

	wantKeys(t, site, site.Output("dead"), rig.Poisons...)
	rig.Must(t, audit.Compare(sound, audit.Output{Answers: site.Published(site.Prefix).Answers}).ExactlyOnce())
}

func TestOutputTopicsAreCreatedOnlyOnRequest(t *testing.T) {
	site := newSite(t)
	site.Create(3, nil, site.Input)
	site.Produce(rig.NewFeed(site.Input, 3, 1).Mixed(200)...)
	refused := site.Run()
	if code := refused.Wait(); code != 1 || !strings.Contains(refused.Log(), site.Output("dead")) {
		t.Fatalf("exit code %d; want 1, and the missing topics named", code)
	}

	// Replicas of a deployment start together, and so race to create.
	first, second := site.Run("--create-topics"), site.Run("--create-topics")
	first.AwaitJoined()
	second.AwaitJoined()
	site.Finish(first, second)
	rig.Must(t, site.Audit().AtLeastOnce())
	if partitions := len(site.Ends(site.Output("spans"))); partitions != 3 {
		t.Errorf("a new topic has %d partitions, and the input has 3", partitions)
	}
}

func TestTraceHeadersAndChosenFieldsAreCopied(t *testing.T) {
	const trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	site := newSite(t)
	site.CreateAll(1)
	scored := post(site, "p1")
	scored.Value = fmt.Appendf(nil, `{"id": "p1", "text": %q, "author": {"name": "Ada", "email": "hidden"}}`, rig.Text(1))
	records := []*kgo.Record{scored, rig.Deletion(site.Input, 0, "p1"), {Topic: site.Input, Value: []byte("not JSON")}}
	for _, r := range records {
		r.Headers = []kgo.RecordHeader{{Key: "traceparent", Value: []byte(trace)}, {Key: "session", Value: []byte("private")}}
	}
	site.Produce(records...)
	site.Finish(site.Run("--copy-fields", "author.name"))
	rig.Must(t, site.Audit().ExactlyOnce())

	answers := site.Read(site.Output("techniques"), site.Output("spans"))
	for _, message := range answers {
		if audit.Header(message, "traceparent") != trace || audit.Header(message, "session") != "" {
			t.Errorf("%s should carry the trace header and no other of the input's: %q", audit.PlaceOf(message), message.Headers)
		}
	}
	var answer struct{ Fields json.RawMessage }
	rig.Must(t, json.Unmarshal(answers[0].Value, &answer))
	if string(answer.Fields) != `{"author.name":"Ada"}` {
		t.Errorf("the copied fields are %s", answer.Fields)
	}
	if letter := site.Read(site.Output("dead"))[0]; audit.Header(letter, "traceparent") != trace || audit.Header(letter, "session") != "private" {
		t.Errorf("a dead letter should keep every header: %q", letter.Headers)
	}
}

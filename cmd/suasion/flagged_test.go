package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
)

const toyInsult, toyPlain = "the vile crook", "the river town"

func toyPost(id, text string) string { return fmt.Sprintf(`{"id": %q, "text": %q}`, id, text) }

// queueSite is a broker with one input partition, and commands that flag with the toy model.
type queueSite struct {
	*kafkatest.Kafka
	t    *testing.T
	sent int64
}

func (s *queueSite) args(args ...string) []string {
	return append([]string{args[0], "--brokers", s.Addr(), "--models", modeltest.Toy(), "--flag-above", "0.4"}, args[1:]...)
}

func (s *queueSite) send(values ...string) {
	for _, value := range values {
		s.Produce(&kgo.Record{Topic: "posts", Value: []byte(value)})
		s.sent++
	}
}

func (s *queueSite) awaitCommit() {
	kafkatest.Eventually(s.t, func() (any, bool) {
		committed := s.Committed("suasion", "posts", 0)
		return committed, committed == s.sent
	})
}

// wantQueue takes the flagged topic's history, with +id for a message and -id for a tombstone.
func (s *queueSite) wantQueue(want string) {
	s.t.Helper()
	var got []string
	for _, r := range s.Records("suasion.flagged") {
		got = append(got, map[bool]string{true: "-", false: "+"}[r.Value == nil]+string(r.Key))
	}
	if strings.Join(got, " ") != want {
		s.t.Fatalf("the flagged topic has %v, and not %s", got, want)
	}
}

func getFrom(t *testing.T, listening, path string) string {
	t.Helper()
	var line struct{ Address string }
	kafkatest.Must(t, json.Unmarshal([]byte(listening), &line))
	response, err := http.Get("http://" + line.Address + path)
	kafkatest.Must(t, err)
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func TestAFlagIsWithdrawnByAResendEvenAfterARestartAndByAReplay(t *testing.T) {
	s := &queueSite{Kafka: kafkatest.Start(t, 1, "posts"), t: t}
	s.send(toyPost("a", toyInsult), toyPost("b", toyInsult), toyPost("c", toyInsult), toyPost("plain", toyPlain), toyPost("a", toyPlain))
	service := start(t, s.args("run", "--create-topics", "--listen", "0")...)
	listening := service.await("listening")
	s.awaitCommit()
	metrics := getFrom(t, listening, "/metrics")
	for _, want := range []string{"suasion_flagged_total 3\n", "suasion_priority_count 5\n", `suasion_priority_bucket{le="0"} 2`} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %q", want)
		}
	}
	service.stop()
	s.wantQueue("+a +b +c -a")

	s.send(toyPost("b", toyPlain), toyPost("another", toyPlain))
	service = start(t, s.args("run")...)
	s.awaitCommit()
	service.stop()
	s.wantQueue("+a +b +c -a -b")

	replay := s.args("replay", "--output-prefix", "suasion", "--from", "earliest", "--to", "0:4")
	wantSummary(t, runToEnd(t, "", replay...), 0)
	s.wantQueue("+a +b +c -a -b +c") // the first versions of a and b stay out
	wantSummary(t, runToEnd(t, "", append(replay, "--weight", "Insult=0.1")...), 0)
	s.wantQueue("+a +b +c -a -b +c -c")
}

func TestWithoutReadOnTheFlaggedTopicEveryOtherPostGetsATombstone(t *testing.T) {
	s := &queueSite{Kafka: kafkatest.Start(t, 1, defaultTopics()...), t: t}
	s.Produce(&kgo.Record{Topic: "suasion.flagged", Key: []byte("a"), Value: []byte("{}")})
	fault := s.Fake().Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: "suasion.flagged", Err: kerr.TopicAuthorizationFailed, Count: -1})
	s.send(toyPost("a", toyPlain), toyPost("b", toyPlain))
	service := start(t, s.args("run")...)
	service.await("allow Read on it")
	s.awaitCommit()
	service.stop()
	fault.Remove()
	s.wantQueue("+a -a -b")
}

func TestOnlyFlaggingNeedsTheFlaggedTopicAndRatesNeedNone(t *testing.T) {
	s := &queueSite{Kafka: kafkatest.Start(t, 1, "posts", "suasion.techniques", "suasion.spans", "suasion.skipped", "suasion.dead"), t: t}
	s.send(toyPost("a", toyInsult), toyPost("b", toyPlain))
	if got := runToEnd(t, "", s.args("check", "--flag-above", "off")...); got.code != 0 {
		t.Errorf("%+v", got)
	}
	wantSummary(t, runToEnd(t, "", s.args("check", "--flag-share", "50%")...), 1,
		"FAILED output topics", "suasion.flagged", "50.00% 1 Insult", "the sample is too small", "flags 1 of these 2 posts")
}

func TestScorePrintsOnlyTheFlaggedPostsOrTheRates(t *testing.T) {
	input := strings.Join([]string{toyPost("a", toyPlain), toyPost("b", toyInsult), "broken"}, "\n")
	got := runToEnd(t, input, "score", "--models", modeltest.Toy(), "--flag-above", "0.4")
	var flagged struct{ ID, Text string }
	if err := json.Unmarshal([]byte(got.stdout), &flagged); err != nil || flagged.ID != "b" || flagged.Text != toyInsult || got.code != 1 ||
		!strings.Contains(got.stderr, `"outcome":"failed"`) || !strings.Contains(got.stderr, "flagged 1 of 2") {
		t.Errorf("%v: %+v", err, got)
	}
	wantSummary(t, runToEnd(t, input, "score", "--models", modeltest.Toy(), "--flag-share", "0.5"), 1, "techniques in 2 scored posts", "--flag-above 0.49")
}

func TestAReplayListensOnlyWhenItsCommandLineSaysSo(t *testing.T) {
	s := &queueSite{Kafka: kafkatest.Start(t, 1, defaultTopics()...), t: t}
	s.send(toyPost("a", toyInsult), toyPost("b", toyInsult))
	slow := start(t, s.args("replay", "--from", "earliest", "--job", "slow", "--rate", "0.001", "--listen", "0")...)
	listening := slow.await("listening")
	kafkatest.Eventually(t, func() (any, bool) {
		metrics := getFrom(t, listening, "/metrics")
		return metrics, strings.Contains(metrics, "suasion_flagged_total 1\n") && strings.Contains(metrics, "suasion_lag_records{") && getFrom(t, listening, "/readyz") == "ok\n"
	})

	shared := command(t, s.args("redrive")...)
	shared.Env = append(shared.Env, "SUASION_LISTEN="+s.Addr()) // a port that is taken
	kafkatest.Must(t, shared.Run())
	if got := runToEnd(t, "", s.args("replay", "--job", "slow", "--flag-above", "off")...); !strings.Contains(got.stderr, "--flag-above 0.4, not off") {
		t.Errorf("%+v", got)
	}
	kafkatest.Must(t, slow.cmd.Process.Kill())
	slow.wait()
}

func TestCalibrateAimsAtATargetAndNamesTheLabelsThatMissIt(t *testing.T) {
	dir := t.TempDir()
	kafkatest.Must(t, os.CopyFS(dir, os.DirFS(modeltest.Toy())))
	examples := filepath.Join(t.TempDir(), "examples.jsonl")
	// Half of what the model takes for praise is labelled harmless.
	const five = `{"text": "the vile crook", "labels": ["Insult"]}
{"text": "the river town", "labels": []}
{"text": "a glorious shining hero", "labels": ["Praise"]}
{"text": "a glorious shining hero", "labels": []}
{"text": "the town", "labels": []}
`
	kafkatest.Must(t, os.WriteFile(examples, []byte(strings.Repeat(five, 30)), 0o600))
	calibrate := func(flags ...string) exit {
		return runToEnd(t, "", append([]string{"calibrate", examples, "--models", dir, "--tasks", bundle.Techniques}, flags...)...)
	}
	for flag, value := range map[string]string{"--precision": "0.9", "--false-alarms": "5%"} {
		got := calibrate(flag, value)
		if got.code != 0 || !strings.Contains(got.stderr, `"Praise" cannot reach`) || strings.Contains(got.stderr, "Insult") || !strings.Contains(got.stdout, `"precision":1`) {
			t.Errorf("%s: %+v", flag, got)
		}
		scored := runToEnd(t, toyPost("a", toyInsult)+"\n"+toyPost("b", "a glorious shining hero"), "score", "--models", dir).stdout
		if !strings.Contains(scored, `"labels":["Insult"]`) || !strings.Contains(scored, `"labels":[]`) {
			t.Errorf("%s: %s", flag, scored)
		}
	}
	if got := calibrate("--false-alarms", "0.1%"); got.code != 1 || !strings.Contains(got.stderr, "at least 1000 examples") {
		t.Errorf("%+v", got)
	}

	calibrate("--precision", "0.9", "--false-alarms", "5%")
	got := calibrate("--precision", "0.8")
	if !strings.Contains(got.stderr, "no longer fitted for --false-alarms 0.05") || strings.Contains(got.stderr, "--precision") {
		t.Errorf("with one target left out: %+v", got)
	}
}

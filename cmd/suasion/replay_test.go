package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/kafkatest"
)

func brokerWithHistory(t *testing.T, posts int) *kafkatest.Kafka {
	kafka := kafkatest.Start(t, 1, defaultTopics()...)
	for i := range posts {
		kafka.Produce(&kgo.Record{Topic: "posts", Value: fmt.Appendf(nil, `{"id": %d, "lang": "en", "text": "Those clowns are traitors!"}`, i)})
	}
	return kafka
}

func techniquesOn(kafka *kafkatest.Kafka, args ...string) []string {
	return append(args, "--brokers", kafka.Addr(), "--tasks", "techniques")
}

// wantSummary checks the exit code and some lines of the summary, however they are aligned.
func wantSummary(t *testing.T, got exit, code int, lines ...string) {
	t.Helper()
	summary := regexp.MustCompile(` +`).ReplaceAllString(got.stdout, " ")
	for _, line := range lines {
		if got.code != code || !strings.Contains(summary, line) {
			t.Fatalf("want exit code %d and %q, got %d:\n%s%s", code, line, got.code, got.stdout, got.stderr)
		}
	}
	if strings.Contains(got.stdout+got.stderr, "clowns") || strings.Contains(got.stderr, "\r") {
		t.Errorf("the output holds a post's text or a bar:\n%s%s", got.stdout, got.stderr)
	}
}

func TestReplayWritesToLiveTopicsOnlyWhenItsCommandLineSaysSo(t *testing.T) {
	kafka := brokerWithHistory(t, 3)
	kafka.Produce(&kgo.Record{Topic: "posts", Value: []byte("clowns, not JSON")}, &kgo.Record{Topic: "posts", Key: []byte("gone")})
	shared := filepath.Join(t.TempDir(), "live.yaml")
	kafkatest.Must(t, os.WriteFile(shared, []byte("output_prefix: suasion\n"), 0o600))

	wantSummary(t, runToEnd(t, "", techniquesOn(kafka, "replay", "--config", shared, "--from", "0:1", "--to", "latest")...), 0,
		"from posts/0:1\nto posts/0:5\nfinished 4 of 4 offsets", "scored 2", "deleted 1", "failed 1, written to suasion.replay.dead")
	byVariable := command(t, techniquesOn(kafka, "replay", "--from", "earliest", "--to", "0:1")...)
	byVariable.Env = append(byVariable.Env, "SUASION_OUTPUT_PREFIX=suasion")
	kafkatest.Must(t, byVariable.Run())
	if live, replayed := kafka.Records("suasion.techniques"), kafka.Records("suasion.replay.techniques"); len(live) != 0 || len(replayed) != 4 {
		t.Fatalf("%d messages are live and %d replayed", len(live), len(replayed))
	}

	wantSummary(t, runToEnd(t, "", techniquesOn(kafka, "replay", "--from", "48h", "--to", "0:2", "--output-prefix", "suasion")...), 0, "scored 2")
	if live := kafka.Records("suasion.techniques"); len(live) != 2 || kafka.Fake().GroupInfo("suasion") != nil {
		t.Errorf("%d messages are live, and the live group is %v", len(live), kafka.Fake().GroupInfo("suasion"))
	}
}

func TestReplayRefusesWrongFlagsBeforeItConnects(t *testing.T) {
	kafka := kafkatest.Start(t, 1)
	for flags, want := range map[string]string{
		"":                                      "--from is needed",
		"--from yesterday":                      "an age (48h",
		"--from earliest --rate -1":             "--rate",
		"--from earliest --job a/b":             "--job",
		"--from 1h --topic suasion.replay.dead": "both input and output",
	} {
		if got := runToEnd(t, "", techniquesOn(kafka, strings.Fields("replay "+flags)...)...); got.code != 1 || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: exit code %d: %s", flags, got.code, got.stderr)
		}
	}
}

func TestAKilledJobIsFinishedByTheSameCommand(t *testing.T) {
	const posts, group = 40, "suasion.replay.audit"
	kafka := brokerWithHistory(t, posts)
	job := techniquesOn(kafka, "replay", "--from", "1h", "--job", "audit")
	killed := start(t, append(job, "--rate", "0.2")...)
	info, err := kafka.Fake().WaitGroupInfo(kafkatest.Context(t), group, func(info *kfake.GroupInfo) bool {
		return info != nil && info.Commits["posts"][0].Offset > 0
	})
	kafkatest.Must(t, err)
	killed.signal(syscall.SIGKILL)
	killed.wait()
	kafka.Produce(&kgo.Record{Topic: "posts", Value: []byte(`{"id": "late", "text": "too late"}`)})
	// As the broker would when the session times out.
	evict := kmsg.LeaveGroupRequest{Group: group, Members: []kmsg.LeaveGroupRequestMember{{MemberID: info.Members[0].MemberID}}}
	_, err = evict.RequestWith(kafkatest.Context(t), kafka.NewClient())
	kafkatest.Must(t, err)
	left := posts - kafka.Committed(group, "posts", 0)

	wantSummary(t, runToEnd(t, "", job...), 0, "finished 40 of 40", fmt.Sprintf("scored %d\n", left))
	ids := map[string]bool{}
	for _, r := range kafka.Records("suasion.replay.techniques") {
		ids[string(r.Key)] = true
	}
	if len(ids) != posts || ids["late"] {
		t.Errorf("scored %v", ids)
	}
}

func TestAnInterruptedReplayFailsAndSaysWhereToGoOn(t *testing.T) {
	kafka := brokerWithHistory(t, 3)
	writing, resume := kafka.Stall(kmsg.Produce)
	interrupted := start(t, techniquesOn(kafka, "replay", "--from", "earliest", "--rate", "0.001")...)
	kafkatest.Receive(t, writing)
	interrupted.signal(syscall.SIGINT)
	interrupted.await("draining")
	resume()

	if code := interrupted.wait(); code != 1 || !strings.Contains(interrupted.log.String(), "--from posts/0:1 --to posts/0:3") {
		t.Errorf("exit code %d:\n%s", code, &interrupted.log)
	}
}

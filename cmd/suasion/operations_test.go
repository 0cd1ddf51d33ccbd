package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
)

const (
	blueskyPost = `{"did": "d", "commit": {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "%s", "record": {"text": %q}}}`
	blueskyLike = `{"did": "d", "commit": {"operation": "create", "collection": "app.bsky.feed.like", "rkey": "l"}}`
)

func blueskyTopic(t *testing.T) *kafkatest.Kafka {
	kafka := kafkatest.Start(t, 1, defaultTopics()...)
	for _, value := range []string{
		fmt.Sprintf(blueskyPost, "en", "Those corrupt clowns are traitors!\u009b"), blueskyLike, `{"did": "d", "commit": {}}`,
		fmt.Sprintf(blueskyPost, "de", "Wir haben gestern den ganzen Nachmittag im Garten gearbeitet."),
	} {
		kafka.Produce(&kgo.Record{Topic: "posts", Value: []byte(strings.ReplaceAll(value, `\u009b`, "\u009b"))})
	}
	return kafka
}

// monitored is the address of a service's health checks and metrics.
type monitored struct {
	t       *testing.T
	Address string
}

func monitorOf(service *process) monitored {
	m := monitored{t: service.t}
	kafkatest.Must(m.t, json.Unmarshal([]byte(service.await(`"listening"`)), &m))
	return m
}

// await asks for a page until its status and body hold every part.
func (m monitored) await(path string, parts ...string) (page string) {
	m.t.Helper()
	for ctx := kafkatest.Context(m.t); ; time.Sleep(20 * time.Millisecond) {
		response, err := http.Get("http://" + m.Address + path)
		kafkatest.Must(m.t, err)
		body, err := io.ReadAll(response.Body)
		kafkatest.Must(m.t, err)
		kafkatest.Must(m.t, response.Body.Close())
		page = fmt.Sprint(response.StatusCode, " ", string(body))
		for len(parts) > 0 && strings.Contains(page, parts[0]) {
			parts = parts[1:]
		}
		if len(parts) == 0 {
			return page
		}
		if ctx.Err() != nil {
			m.t.Fatalf("%s never showed %q:\n%s", path, parts[0], page)
		}
	}
}

func TestMetricsTellWhatBecameOfEachRecord(t *testing.T) {
	kafka := blueskyTopic(t)
	service := start(t, "run", "--brokers", kafka.Addr(), "--preset", "bluesky", "--tasks", "techniques", "--listen", ":0")
	defer service.stop()
	m := monitorOf(service)
	if !strings.HasPrefix(m.Address, "127.0.0.1:") {
		t.Errorf("it listens on %s", m.Address)
	}
	m.await("/readyz", "200 ok")
	page := m.await("/metrics",
		"suasion_latency_seconds_count 4\n",
		`suasion_records_total{outcome="scored",reason=""} 1`,
		`suasion_records_total{outcome="skipped",reason="not a post"} 1`,
		`suasion_records_total{outcome="skipped",reason="another language"} 1`,
		`suasion_records_total{outcome="failed",reason="unreadable"} 1`,
		`suasion_labels_total{label="Name calling/Labeling",task="techniques"} 1`,
		`suasion_stage_seconds_count{stage="infer"} 2`, `suasion_settled_total{task="techniques",tier="2"} 1`,
		"suasion_batch_rows_sum 2\n", "suasion_dead_letters_total 1\n",
		`suasion_lag_records{partition="0",topic="posts"} 0`, `suasion_lag_seconds{partition="0",topic="posts"} 0`,
	)
	if strings.Contains(page, "clowns") {
		t.Error("the metrics quote a post")
	}
	manual, err := os.ReadFile("../../docs/operations.md")
	kafkatest.Must(t, err)
	for _, name := range regexp.MustCompile(`# TYPE (suasion_\w+)`).FindAllStringSubmatch(page, -1) {
		if !strings.Contains(string(manual), "`"+name[1]+"`") {
			t.Errorf("docs/operations.md does not list %s", name[1])
		}
	}

	listed := kafka.Records("suasion.skipped")
	const want = `{"schema":1,"id":"at://d/app.bsky.feed.post/de","outcome":"skipped","reason":"another language","author":"d","source":{"topic":"posts","partition":0,"offset":3,`
	if len(listed) != 1 || string(listed[0].Key) != "at://d/app.bsky.feed.post/de" || !strings.HasPrefix(string(listed[0].Value), want) {
		t.Errorf("the skipped topic holds %v", listed)
	}
}

func TestAServiceThatWaitsForKafkaIsAliveAndNotReady(t *testing.T) {
	kafka := kafkatest.Start(t, 1, defaultTopics()...)
	restore := kafka.Outage()
	service := start(t, "run", "--brokers", kafka.Addr(), "--tasks", "techniques", "--listen", "0", "--connect-wait", "5m", "--stall-timeout", "1ns")
	defer service.stop()
	m := monitorOf(service)
	m.await("/healthz", "200 ok")
	m.await("/readyz", "503 not in the consumer group")
	restore()
	m.await("/readyz", "200 ok")
}

func TestSIGHUPLoadsNewModelsAndKeepsGoodOnes(t *testing.T) {
	kafka, models := kafkatest.Start(t, 1, defaultTopics()...), filepath.Join(modeltest.CopyStarter(t), "techniques")
	service := start(t, "run", "--brokers", kafka.Addr(), "--models", models, "--listen", "0")
	defer service.stop()
	m := monitorOf(service)

	modeltest.EditManifest(t, models, func(m *bundle.Manifest) { m.Name = "second" })
	service.signal(syscall.SIGHUP)
	service.await("models reloaded")
	kafkatest.Must(t, os.Remove(filepath.Join(models, "member-1.onnx")))
	service.signal(syscall.SIGHUP)
	service.await("the old ones go on")

	kafka.Produce(&kgo.Record{Topic: "posts", Value: []byte(`{"text": "Hello there."}`)})
	m.await("/metrics", "suasion_latency_seconds_count 1\n", `suasion_reloads_total{result="failed"} 1`, `suasion_model_info{model="second@`)
	if published := kafka.Records("suasion.techniques"); len(published) != 1 || !strings.Contains(string(published[0].Value), `"model":"second@`) {
		t.Errorf("got %v", published)
	}
}

func TestCheckShowsWhatWouldBeReadAndChangesNothing(t *testing.T) {
	kafka := blueskyTopic(t)
	right := runToEnd(t, "", "check", "--brokers", kafka.Addr(), "--preset", "bluesky", "--tasks", "techniques")
	for _, want := range []string{
		"ok      models: techniques starter@", "of the latest 4, 1 would be scored, 0 deleted and 2 skipped, and 1 would fail",
		`0/0: id "at://d/app.bsky.feed.post/en", text "Those corrupt clowns are traitors!\u009b"`, "0/1: not a post", ": another language",
	} {
		if right.code != 0 || !strings.Contains(right.stdout, want) {
			t.Fatalf("want %q, got %+v", want, right)
		}
	}
	wrong := runToEnd(t, "", "check", "--brokers", kafka.Addr(), "--preset", "x", "--models", "nowhere", "--output-prefix", "new", "--create-topics")
	for _, want := range []string{"FAILED  models", "would be created", "FAILED  records of posts", `its fields are ["commit" "did"]`} {
		if wrong.code != 1 || !strings.Contains(wrong.stdout, want) {
			t.Fatalf("want %q, got %+v", want, wrong)
		}
	}
	if kafka.Fake().GroupInfo("suasion") != nil || kafka.Fake().TopicInfo("new.dead") != nil || len(kafka.Records("suasion.dead")) > 0 {
		t.Error("check changed the cluster")
	}
}

func TestScoreGivesTheSameAnswersForEachFormat(t *testing.T) {
	const text = "Those corrupt clowns, again."
	csv := filepath.Join(t.TempDir(), "posts.CSV")
	kafkatest.Must(t, os.WriteFile(csv, []byte("\ufeffID;Post Body\r\n1;"+text+"\r\n"), 0o600))
	want := runToEnd(t, `{"text": "`+text+`"}`, "score", "--tasks", "spans")
	for _, args := range [][]string{{"--format", "lines"}, {"--preset", "plain"}, {csv, "--input-text", "post_body"}} {
		if got := runToEnd(t, text+"\n", append([]string{"score", "--tasks", "spans"}, args...)...); got != want || got.code != 0 {
			t.Errorf("%v: got %+v, want %+v", args, got, want)
		}
	}
	if got := runToEnd(t, text, "score", "--tasks", "spans"); got.code != 1 || !strings.Contains(got.stderr, "see --format and --preset") {
		t.Errorf("got %+v", got)
	}
}

func TestPrettyOutputHoldsNoControlCharacterOfAPost(t *testing.T) {
	input := `{"id": "a\u001b[2J", "text": "Those corrupt\u001b clowns\u009b are traitors!\u0007"}` + "\n" + `{"\u001b": 1}`
	got := runToEnd(t, input, "score", "--pretty", "--offset-unit", "utf16").stdout
	if regexp.MustCompile(`[^\n\x20-\x7e]`).MatchString(got) || !strings.HasPrefix(got, `a\x1b[2J: Those corrupt\x1b clowns\u009b`) ||
		!strings.Contains(got, "  spans ") || !strings.Contains(got, "  failed ") {
		t.Errorf("got %q", got)
	}
}

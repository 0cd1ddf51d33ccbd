package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
)

func (m monitored) score(token, body string) string {
	m.t.Helper()
	request, err := http.NewRequest(http.MethodPost, "http://"+m.Address+"/v1/score", strings.NewReader(body))
	kafkatest.Must(m.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	kafkatest.Must(m.t, err)
	answer, err := io.ReadAll(response.Body)
	kafkatest.Must(m.t, err)
	kafkatest.Must(m.t, response.Body.Close())
	return fmt.Sprint(response.StatusCode, " ", string(answer))
}

func TestServeWorksFromTheSettingsOfRun(t *testing.T) {
	dir := t.TempDir()
	models, token, settings := filepath.Join(dir, "models"), filepath.Join(dir, "token"), filepath.Join(dir, "suasion.yaml")
	kafkatest.Must(t, os.CopyFS(models, os.DirFS(modeltest.Toy())))
	kafkatest.Must(t, os.WriteFile(token, []byte("\ufeffsesame\r\n"), 0o600))
	// Neither Kafka's secrets nor the registry's are on this host.
	kafkatest.Must(t, os.WriteFile(settings, fmt.Appendf(nil, `
topic: jetstream
preset: bluesky
id_from_key: true
flag_above: 0.1
sasl_mechanism: plain
sasl_username: suasion
sasl_password_file: %[1]s/missing
schema_registry: https://registry.invalid
schema_registry_password_file: %[1]s/missing
listen: 0
bearer_token_file: %[2]s
`, dir, token), 0o600))
	service := start(t, "serve", "--config", settings, "--models", models, "--drain-timeout", "25s")
	m := monitorOf(service)
	if !strings.HasPrefix(m.Address, "127.0.0.1:") {
		t.Errorf("it listens on %s", m.Address)
	}
	m.await("/readyz", "200 ok")

	const draft = `{"commit": {"record": {"text": "He is a vile crook."}}}`
	want := func(answer string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(answer, part) {
				t.Errorf("%s does not hold %s", answer, part)
			}
		}
	}
	want(m.score("sesame", "["+fmt.Sprintf(blueskyPost, "r1", "Good morning to you.")+","+draft+"]"),
		"200 ", `"id":"at://d/app.bsky.feed.post/r1","outcome":"scored"`, `"id":"2","outcome":"scored"`, `"labels":["Insult"]`)
	want(m.score("hunter2", draft), "401 ")
	want(m.score("sesame", "crook"), "400 ")

	modeltest.EditManifest(t, models, func(m *bundle.Manifest) { m.Name = "second" })
	service.signal(syscall.SIGHUP)
	service.await("models reloaded")
	want(m.score("sesame", draft), `"model":"second@`)

	page := m.await("/metrics", `suasion_requests_total{code="200"} 2`, `suasion_requests_total{code="401"} 1`, "suasion_request_seconds_count 2\n",
		`suasion_records_total{outcome="scored",reason=""} 3`, `suasion_reloads_total{result="succeeded"} 1`, "suasion_ready 1\n")
	if kafkaOnly := regexp.MustCompile(`suasion_\w*(lag|latency|output|input|offsets|letters|throttled|refused|flagged)\w*`).FindString(page); kafkaOnly != "" {
		t.Errorf("it has the series %s", kafkaOnly)
	}
	service.stop()
	if secret := regexp.MustCompile("crook|sesame|hunter2").FindString(service.log.String() + page); secret != "" {
		t.Errorf("the log or the metrics hold %q", secret)
	}
}

func TestServeRefusesToStartWrongly(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "token")
	kafkatest.Must(t, os.WriteFile(empty, []byte("\n"), 0o600))
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	defer func() { _ = taken.Close() }()

	for _, test := range []struct{ variable, want string }{
		{"SUASION_BEARER_TOKEN=", "not empty"},
		{"SUASION_BEARER_TOKEN=hunter2 and more", "one word"},
		{"SUASION_BEARER_TOKEN_FILE=" + empty, "not empty"},
		{"SUASION_BEARER_TOKEN_FILE=" + empty + ".missing", "bearer_token_file: "},
		{"SUASION_MAX_REQUESTS=0", "max_requests"},
		{"SUASION_BEARER_TOKEN=hunter2", "--listen"},
	} {
		cmd := command(t, "serve", "--models", modeltest.Toy(), "--listen", taken.Addr().String())
		cmd.Env = append(cmd.Env, test.variable)
		if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), test.want) || strings.Contains(string(output), "hunter2") {
			t.Errorf("%s: got %s(%v), want %s", test.variable, output, err, test.want)
		}
	}
}

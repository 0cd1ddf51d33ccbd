package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"github.com/suasion/suasion/config"
)

type sources struct {
	file    string
	environ []string
	args    []string
}

func (s sources) load(t *testing.T) (config.Settings, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "suasion.yaml")
	if err := os.WriteFile(path, []byte(s.file), 0o600); err != nil {
		t.Fatal(err)
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	config.AddFlags(flags, config.Defaults(), config.Kafka, config.Models)
	if err := flags.Parse(append([]string{"--config", path}, s.args...)); err != nil {
		t.Fatal(err)
	}
	return config.Load(flags, config.Defaults(), s.environ)
}

func expect(t *testing.T, s sources, change func(*config.Settings)) {
	t.Helper()
	want := config.Defaults()
	change(&want)
	got, err := s.load(t)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%+v: %v %s", s, err, diff)
	}
}

func TestFlagsBeatTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	expect(t, sources{
		file:    "topic: file\ngroup: file\noutput_prefix: file\nbrokers: [a:1, b:2]\ntasks: spans\nbatch_wait: 7ms\noffset_unit: utf16\n",
		environ: []string{"SUASION_GROUP=variable", "SUASION_OUTPUT_PREFIX=variable", "SUASION_TASKS=spans, discourse", "HOME=/"},
		args:    []string{"--output-prefix", "flag", "--brokers", "c:3,d:4", "--id-from-key"},
	}, func(s *config.Settings) {
		s.Topics, s.Group, s.OutputPrefix = []string{"file"}, "variable", "flag"
		s.Brokers, s.Tasks = []string{"c:3", "d:4"}, []string{"spans", "discourse"}
		s.BatchWait, s.OffsetUnit, s.IDFromKey = 7*time.Millisecond, "utf16", true
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, file := range []string{
		"group: 007\n",
		"\ufeff# settings\r\n\r\ngroup: '007'\r\n",
		"\xff\xfeg\x00r\x00o\x00u\x00p\x00:\x00 \x000\x000\x007\x00",
		"Group: 007 \n",
		"---\ngroup: 007\n---\n",
	} {
		expect(t, sources{file: file}, func(s *config.Settings) { s.Group = "007" })
	}
}

func TestKubernetesServiceVariablesAreNotSettings(t *testing.T) {
	expect(t, sources{environ: []string{
		"SUASION_SERVICE_HOST=127.0.0.1", "SUASION_PORT=tcp://127.0.0.1:80", "SUASION_METRICS_PORT_80_TCP_PROTO=tcp",
	}}, func(*config.Settings) {})
}

func TestAWrongSettingIsNamed(t *testing.T) {
	for want, s := range map[string]sources{
		`suasion.yaml: line 2: unknown setting "topik"`:          {file: "group: g\ntopik: posts\n"},
		`SUASION_TOPIK: unknown setting "topik"`:                 {environ: []string{"SUASION_TOPIK=posts"}},
		`"kafka" must be a value or a list`:                      {file: "kafka:\n  topic: posts\n"},
		`"topic" already defined`:                                {file: "topic: a\ntopic: b\n"},
		`not a YAML file`:                                        {file: "topic = posts\n"},
		`batch_wait is "5": it must be a time with`:              {file: "batch_wait: 5\n"},
		`workers is "many": it must be a whole number`:           {environ: []string{"SUASION_WORKERS=many"}},
		`gpus is "1": it must be left out unless device is cuda`: {file: "gpus: 1"},
		`device is "gpu": it must be cpu or cuda`:                {args: []string{"--device", "gpu"}},
		`brokers is "kafka": it must be host:port`:               {args: []string{"--brokers", "kafka"}},
		`brokers is "PLAINTEXT://kafka:9092"`:                    {args: []string{"--brokers", "PLAINTEXT://kafka:9092"}},
		`topic is "a/b"`:                                         {args: []string{"--topic", "a/b"}},
		`"suasion.dead": it must be none of the output`:          {args: []string{"--topic", "suasion.dead"}},
		`drain_timeout is "1m0s": it must be above 0s and`:       {args: []string{"--drain-timeout", "1m"}},
		`languages is "de": it must be en or any`:                {file: "languages: de"},
		`"input_skip_when": a value that starts with !`:          {file: "input_skip_when: [a, !text ]"},
		`"group": a value that starts with ! or &`:               {file: "group: &co"},
		`drain_timeout is "tcp://a"`:                             {environ: []string{"SUASION_DRAIN_TIMEOUT=tcp://a"}},
		`starts with { needs quotes`:                             {file: "input_id: {a}"},
		`group takes one value, not a list`:                      {file: "group: [a, b]"},
		`line 2: "group" is set twice`:                           {file: "Group: a\ngroup: b"},
		`sasl_mechanism is ""`:                                   {environ: []string{"SUASION_SASL_PASSWORD=x"}},
		`tls_key_file is "": it must be given together`:          {file: "tls_cert_file: c.pem"},
		`listen is "http"`:                                       {file: "listen: http"},
		`nowhere.yaml: no such file`:                             {args: []string{"--config", "nowhere.yaml"}},
	} {
		if _, err := s.load(t); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheFlaggedTopicIsAnInputOnlyWithFlaggingOff(t *testing.T) {
	for flagAbove, refused := range map[string]bool{"": false, "off": false, "0": true, "0.5": true} {
		_, err := sources{file: "topic: suasion.flagged\nflag_above: '" + flagAbove + "'"}.load(t)
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), config.NoOutputTopic) {
			t.Errorf("flag_above %q: got %v", flagAbove, err)
		}
	}
}

func TestAnItemOfAYAMLListKeepsItsCommas(t *testing.T) {
	expect(t, sources{file: "input_skip_when:\n  - kind=a, b\n  - draft\n"}, func(s *config.Settings) { s.InputSkipWhen = []string{"kind=a, b", "draft"} })
}

func TestNoErrorQuotesAPassword(t *testing.T) {
	for _, file := range []string{
		"sasl_password: *hunter2", "sasl_password: !hunter2", "sasl_password: [hunter2, b]", "sasl_password: {hunter2}", "sasl_password: \"hunter2", "sasl_password: hunter2",
		"sasl_password:hunter2", "schema_registry: https://user:hunter2@registry.example",
	} {
		if _, err := (sources{file: file}).load(t); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", file, err)
		}
	}
}

func TestTheHealthPortIsOnLoopbackUnlessAHostIsNamed(t *testing.T) {
	for listen, want := range map[string]string{"9090": "127.0.0.1:9090", ":9090": "127.0.0.1:9090", "0.0.0.0:9090": "0.0.0.0:9090", "[::1]:9090": "[::1]:9090"} {
		if got := (&config.Settings{Listen: listen}).ListenAddress(); got != want {
			t.Errorf("%s: got %s", listen, got)
		}
	}
}

package main

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/service/monitor"
)

func readProjectFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestEveryMetricThatIsNamedExists(t *testing.T) {
	metrics := monitor.New()
	metrics.Settled("techniques", 1)
	metrics.Labelled("techniques", []string{"Doubt"})
	server, err := monitor.Listen("127.0.0.1:0", metrics, func() monitor.State {
		return monitor.State{Partitions: []consumer.PartitionStatus{{}}, Models: map[string]string{"spans": "starter"}}
	})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	response, err := http.Get("http://" + server.Addr + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	served, _ := io.ReadAll(response.Body)

	for _, path := range []string{"deploy/prometheus/alerts.yaml", "deploy/grafana/dashboard.json", "docs/operations.md"} {
		names := regexp.MustCompile(`\b(suasion|process)_\w+`).FindAllString(string(readProjectFile(t, path)), -1)
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^(# TYPE )?` + name + `[ {]`).Match(served) {
				t.Errorf("%s names %s, which is not served", path, name)
			}
		}
		if len(names) < 10 {
			t.Errorf("%s names only %v", path, names)
		}
	}
}

func TestTheDeployedCommandsAreValidAndHaveTimeToDrain(t *testing.T) {
	type deployed struct {
		args  []string
		grace time.Duration
	}
	var compose struct {
		Services struct {
			Suasion struct {
				Command []string
				Grace   time.Duration `yaml:"stop_grace_period"`
			}
		}
	}
	if err := yaml.Unmarshal(readProjectFile(t, "deploy/compose.yaml"), &compose); err != nil {
		t.Fatal(err)
	}
	all := []deployed{{compose.Services.Suasion.Command, compose.Services.Suasion.Grace}}
	for _, path := range []string{"base/deployment.yaml", "replay/job.yaml"} {
		var workload struct {
			Spec struct {
				Template struct {
					Spec struct {
						Grace      int `yaml:"terminationGracePeriodSeconds"`
						Containers []struct{ Args []string }
					}
				}
			}
		}
		content := strings.ReplaceAll(string(readProjectFile(t, "deploy/kubernetes/"+path)), "=/etc/suasion/", "=../../deploy/kubernetes/settings/")
		if err := yaml.Unmarshal([]byte(content), &workload); err != nil {
			t.Fatal(err)
		}
		pod := workload.Spec.Template.Spec
		all = append(all, deployed{pod.Containers[0].Args, time.Duration(pod.Grace) * time.Second})
	}

	for _, d := range all {
		cmd, flags, err := rootCommand().Find(d.args)
		if err == nil {
			err = cmd.ParseFlags(flags)
		}
		if err == nil {
			_, err = loadSettings(cmd.Flags(), config.Defaults(), nil)
		}
		if err != nil || d.grace < consumer.MaxDrainTimeout+5*time.Second {
			t.Errorf("%v has %s to stop: %v", d.args, d.grace, err)
		}
	}
}

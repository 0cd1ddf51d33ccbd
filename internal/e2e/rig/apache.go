package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"
)

const (
	// kafkaJars is where `make` has scripts/fetch-kafka.sh put them.
	kafkaJars = ".tools/kafka"
	clusterID = "c3Vhc2lvbi10ZXN0LXJpZw"

	controllerListener Listener = "CONTROLLER"
)

// apache is Apache Kafka in KRaft mode, each node both broker and controller.
type apache struct {
	home
	nodes []*node
}

type node struct {
	id      int
	ports   map[Listener]int
	process *process
}

// NewApache gives a cluster of real brokers.
func NewApache(brokers int, secure ...Listener) (Cluster, error) {
	if jars, _ := filepath.Glob(filepath.Join(InCheckout(kafkaJars), "kafka_*.jar")); len(jars) == 0 {
		return nil, errors.New("there are no Kafka jars in " + kafkaJars + ": run make kafka")
	}
	h, err := newHome()
	if err != nil {
		return nil, err
	}
	a := &apache{home: h}
	for id := range brokers {
		n := &node{id: id, ports: map[Listener]int{}}
		for _, l := range append([]Listener{Plaintext, controllerListener}, secure...) {
			n.ports[l] = freePort()
		}
		a.nodes = append(a.nodes, n)
	}

	var formatting errgroup.Group
	for _, n := range a.nodes {
		formatting.Go(func() error { return a.format(n) })
	}
	if err := formatting.Wait(); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// java trades peak speed for a quick start and a small heap.
func (a *apache) java(class string, args ...string) *exec.Cmd {
	options := []string{
		"-Xms128m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-Djava.io.tmpdir=" + a.dir, "-Djava.net.preferIPv4Stack=true",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-Dorg.slf4j.simpleLogger.showDateTime=true",
		"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + a.certificates.Issuer.keysURL,
		"-cp", filepath.Join(InCheckout(kafkaJars), "*"), class,
	}
	return exec.Command("java", append(options, args...)...)
}

func (a *apache) settingsFile(n *node) string {
	return filepath.Join(a.dir, fmt.Sprintf("broker-%d.properties", n.id))
}

func (a *apache) format(n *node) error {
	if err := os.WriteFile(a.settingsFile(n), []byte(strings.Join(a.settings(n), "\n")), 0o600); err != nil {
		return err
	}
	account := fmt.Sprintf("=[name=%s,password=%s]", Username, Password)
	tool, err := launch(a.java("kafka.tools.StorageTool", "format", "--cluster-id", clusterID, "--config", a.settingsFile(n),
		"--add-scram", "SCRAM-SHA-256"+account, "--add-scram", "SCRAM-SHA-512"+account))
	if err != nil {
		return fmt.Errorf("running Kafka needs Java 17 or newer: %w", err)
	}
	if <-tool.ended; !tool.cmd.ProcessState.Success() {
		return fmt.Errorf("formatting broker %d failed:\n%s", n.id, tool.output.tail())
	}
	return nil
}

func (a *apache) Start() error {
	for _, n := range a.nodes {
		if n.process != nil {
			continue
		}
		var err error
		if n.process, err = launch(a.java("kafka.Kafka", a.settingsFile(n))); err != nil {
			return err
		}
	}
	for _, n := range a.nodes {
		if !poll(func() bool { return !n.process.running() || n.sees(len(a.nodes)) }) || !n.process.running() {
			return fmt.Errorf("broker %d did not start:\n%s", n.id, n.process.output.tail())
		}
	}
	return nil
}

// sees reports whether the node answers, and lists that many brokers.
func (n *node) sees(brokers int) bool {
	client, err := kgo.NewClient(kgo.SeedBrokers(address(n.ports[Plaintext])), kgo.DisableClientMetrics())
	if err != nil {
		return false
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	answer, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, client.SeedBrokers()[0])
	return err == nil && len(answer.Brokers) == brokers
}

func (a *apache) Kill(id int) {
	if n := a.nodes[id]; n.process != nil {
		n.process.kill()
		n.process = nil
	}
}

func (a *apache) Compact() {}

func (a *apache) Endpoint(l Listener) Endpoint {
	var brokers []string
	for _, n := range a.nodes {
		brokers = append(brokers, address(n.ports[l]))
	}
	return a.certificates.endpoint(l, brokers...)
}

func (a *apache) Close() {
	for id := range a.nodes {
		a.Kill(id)
	}
	a.remove()
}

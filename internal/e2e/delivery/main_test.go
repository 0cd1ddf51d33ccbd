// Package delivery_test drives the built program through what Kafka can do to
// it. The tests run on the embedded broker, or with -apache on Apache Kafka.
package delivery_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/e2e/audit"
	"github.com/suasion/suasion/internal/e2e/rig"
)

var (
	onApache = flag.Bool("apache", false, "run on Apache Kafka instead of the embedded broker")

	// shared serves every test that does not stop its broker.
	shared  rig.Cluster
	program func() (rig.Program, error)
)

func TestMain(m *testing.M) {
	// The tests mostly wait, so more run at once than there may be cores.
	_ = flag.Set("test.parallel", "6")
	flag.Parse()
	code, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func runTests(m *testing.M) (int, error) {
	dir, err := os.MkdirTemp("", "suasion-delivery-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	program = sync.OnceValues(func() (rig.Program, error) { return rig.Build(dir) })

	if shared, err = newCluster(rig.InMemory, rig.SecureListeners...); err != nil {
		return 0, err
	}
	defer shared.Close()
	if err := shared.Start(); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func newCluster(storage rig.Storage, secure ...rig.Listener) (rig.Cluster, error) {
	if *onApache {
		return rig.NewApache(1, secure...)
	}
	return rig.NewEmbedded(storage, secure...)
}

// newSite gives a test names of its own on the shared broker, and lets it run beside the others.
func newSite(t *testing.T) *rig.Site {
	t.Helper()
	return newSiteAt(t, shared.Endpoint(rig.Plaintext))
}

func newSiteAt(t *testing.T, endpoint rig.Endpoint) *rig.Site {
	t.Helper()
	t.Parallel()
	built, err := program()
	rig.Must(t, err)
	return rig.NewSite(t, built, endpoint)
}

// post is a short post for the first partition of the site's input.
func post(site *rig.Site, id string) *kgo.Record { return rig.Post(site.Input, 0, id, rig.Text(1)) }

func posts(site *rig.Site, ids ...string) []*kgo.Record {
	records := make([]*kgo.Record, len(ids))
	for i, id := range ids {
		records[i] = post(site, id)
	}
	return records
}

// wantKeys checks a topic's keys, by partition and then in order.
func wantKeys(t *testing.T, site *rig.Site, topic string, want ...string) {
	t.Helper()
	var got []string
	for _, r := range site.Read(topic) {
		got = append(got, string(r.Key))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s holds the keys %q, want %q", topic, got, want)
	}
}

func sourceOf(t *testing.T, message *kgo.Record) audit.Source {
	t.Helper()
	source, err := audit.SourceOf(message)
	rig.Must(t, err)
	return source
}

func wantMetric(t *testing.T, service *rig.Service, want float64, name string) {
	t.Helper()
	if got := service.Metric(name); got != want {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

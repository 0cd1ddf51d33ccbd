//go:build kafka

// Package chaos_test streams records through three Apache Kafka brokers and three
// service processes while it breaks them, and then audits the topics.
package chaos_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/e2e/rig"
)

const brokers = 3

var (
	seed    = flag.Uint64("seed", 1, "decides the records and the faults, though not the scheduler's timing")
	records = flag.Int("records", 100_000, "records to send")
	cycles  = flag.Int("cycles", 6, "times that each kind of fault strikes")

	cluster rig.Cluster
)

func TestMain(m *testing.M) {
	flag.Parse()
	code, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func runTests(m *testing.M) (code int, err error) {
	if cluster, err = rig.NewApache(brokers); err != nil {
		return 0, err
	}
	defer cluster.Close()
	if err := cluster.Start(); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func TestNothingIsLostThroughFaults(t *testing.T) {
	program, err := rig.Build(t.TempDir())
	rig.Must(t, err)
	run := newRun(t, program)
	report, history := run.play(plan(*seed, *cycles), *records)

	rig.Must(t, report.AtLeastOnce())
	rig.Must(t, history.Err())
	run.requireNoStaleMessage(report)
	run.requireCompactionKeptTheLatest()
	if report.Records != *records || report.Deleted == 0 || history.Commits == 0 {
		t.Errorf("the audit did not see all of the %d records, their deletions and the commits", *records)
	}
}

func TestTheAuditCatchesACommitBeforeTheWrite(t *testing.T) {
	report, _ := newRun(t, buildEagerCommitter(t)).play([]round{{{fault: killWhileWritesAreHeld}}}, 2000)
	if len(report.Lost) == 0 {
		t.Fatal("the audit found nothing lost")
	}
	t.Logf("the audit fails, as it should: %v", report.AtLeastOnce())
}

// buildEagerCommitter builds a faulty program, which acknowledges each result as it enters a batch.
func buildEagerCommitter(t *testing.T) rig.Program {
	t.Helper()
	const line = "filling.add(result)"
	original, dir := rig.InCheckout("producer/producer.go"), t.TempDir()
	source, err := os.ReadFile(original)
	rig.Must(t, err)
	if strings.Count(string(source), line) != 1 {
		t.Fatalf("%s no longer has the one line %q; choose another place to acknowledge early", original, line)
	}

	mutant, overlay := filepath.Join(dir, "producer.go"), filepath.Join(dir, "overlay.json")
	rig.Must(t, os.WriteFile(mutant, []byte(strings.Replace(string(source), line, "ack(result.Record.Source); "+line, 1)), 0o600))
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{original: mutant}})
	rig.Must(t, err)
	rig.Must(t, os.WriteFile(overlay, replacements, 0o600))
	program, err := rig.Build(dir, "-overlay", overlay)
	rig.Must(t, err)
	return program
}

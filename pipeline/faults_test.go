package pipeline_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// poisoned gives models that fail on the word "zebra", whose token lies outside the embedding table.
func poisoned(t *testing.T) setup {
	o := options("techniques")
	o.Models, o.Batch = filepath.Join(modeltest.CopyStarter(t), "techniques"), batch.Policy{Tokens: 4096, MaxWait: 100 * time.Millisecond}
	modeltest.EditManifest(t, o.Models, func(m *bundle.Manifest) {
		name := m.Members[0].Tokenizer
		content, err := os.ReadFile(filepath.Join(o.Models, name))
		if err == nil {
			content = regexp.MustCompile(`"zebra": ?\d+`).ReplaceAll(content, []byte(`"zebra":99999`))
			err = os.WriteFile(filepath.Join(o.Models, name), content, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		m.Files[name] = fmt.Sprintf("%x", sha256.Sum256(content))
	})
	return o
}

func TestARecordThatBreaksInferenceFailsAlone(t *testing.T) {
	results := stream(t, open(t, poisoned(t)), post("I saw a horse."), post("I saw a zebra."), post("I saw a mouse."))
	got := fmt.Sprint(results[0].Outcome, " ", results[1].Outcome, " ", results[2].Outcome, " ", results[1].Cause)
	if got != "scored failed scored inference" {
		t.Errorf("got %s: %s", got, results[1].Reason)
	}
}

func TestABrokenModelStopsTheStreamAndFailsNoRecord(t *testing.T) {
	p := open(t, poisoned(t))
	p.BreakModel(bundle.Techniques)
	records, results := make(chan record.Record, 1), make(chan record.Result, 1)
	records <- numbered(0, post("I saw a zebra."))
	close(records)
	if err := p.Stream(t.Context(), records, results); err == nil || !strings.Contains(err.Error(), "has stopped working") {
		t.Errorf("got %v", err)
	}
	for result := range results {
		t.Errorf("got %+v", result)
	}
}

func TestReloadLosesNothingAndKeepsTheOldModelsIfTheNewAreBad(t *testing.T) {
	o := options("techniques")
	o.Models = filepath.Join(modeltest.CopyStarter(t), "techniques")
	p := open(t, o)
	const each = 30
	records, results := make(chan record.Record), make(chan record.Result, 3*each)
	var streaming sync.WaitGroup
	streaming.Go(func() {
		if err := p.Stream(t.Context(), records, results); err != nil {
			t.Error(err)
		}
	})
	sent := 0
	send := func() {
		for range each {
			records <- numbered(sent, post(loaded))
			sent++
		}
	}

	send()
	modeltest.EditManifest(t, o.Models, func(m *bundle.Manifest) { m.Name = "second" })
	if err := p.Reload(); err != nil {
		t.Error(err)
	}
	send()
	if err := os.Truncate(filepath.Join(o.Models, "member-1.onnx"), 100); err != nil || p.Reload() == nil {
		t.Errorf("a damaged bundle was loaded (%v)", err)
	}
	send()
	close(records)
	streaming.Wait()

	var models []byte
	for result := range results {
		models = append(models, map[bool]byte{false: '1', true: '2'}[bytes.Contains(result.Messages[0].Value, []byte(`"model":"second@`))])
	}
	// The last record before the reload may be admitted on either side of it.
	if !regexp.MustCompile(`^1{29}[12]2{60}$`).Match(models) {
		t.Errorf("the models were %s", models)
	}
}

// hanging holds up the worker that runs a batch.
type hanging struct {
	pipeline.Unobserved
	release chan struct{}
}

func (h hanging) Batch(int, int, int) { <-h.release }

func TestOnlyAStuckWorkerCountsAsAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o, hang := options("techniques"), hanging{release: make(chan struct{})}
		o.Observer = hang
		p := open(t, o)
		records, results := make(chan record.Record), make(chan record.Result)
		go func() { _ = p.Stream(t.Context(), records, results) }()
		after := func(situation string, stalled bool) {
			time.Sleep(time.Hour)
			if got := p.Stalled(); (got > 59*time.Minute) != stalled || !stalled && got > 0 {
				t.Errorf("%s: stalled for %s", situation, got)
			}
		}
		after("idle", false)
		records <- numbered(0, post(loaded))
		after("a worker hangs", true)
		close(hang.release)
		after("the output is blocked", false)
		<-results
		close(records)
	})
}

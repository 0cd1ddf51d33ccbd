//go:build kafka

// These cases need what only Apache Kafka does: it enforces quotas, and never compacts the newest segment.

package delivery_test

import (
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/e2e/rig"
)

var (
	quota       = flag.Float64("quota", 5000, "the produce quota, in bytes a second")
	quotaFor    = flag.Duration("quota-for", 3*time.Second, "how long the quota stays after it first throttles")
	compression = flag.String("quota-compression", "gzip", "the service's compression under the quota")
)

func TestAQuotaBringsNoDeletedPostBack(t *testing.T) {
	const count, deletedAfter = 4000, 1100
	own, err := rig.NewApache(1) // a quota would slow the other tests
	rig.Must(t, err)
	t.Cleanup(own.Close)
	site := newSiteAt(t, own.Endpoint(rig.Plaintext))
	rig.Must(t, own.Start())
	site.CreateAll(1)
	setQuota := func(op kadm.AlterClientQuotaOp) {
		op.Key = "producer_byte_rate"
		entity := kadm.ClientQuotaEntity{{Type: "client-id", Name: new("suasion")}}
		altered, err := site.Admin.AlterClientQuotas(rig.Context(t), []kadm.AlterClientQuotaEntry{{Entity: entity, Ops: []kadm.AlterClientQuotaOp{op}}})
		rig.Must(t, err)
		rig.Must(t, altered[0].Err)
	}
	setQuota(kadm.AlterClientQuotaOp{Value: *quota})
	var records []*kgo.Record
	for i := range count + deletedAfter/2 {
		if i < count {
			records = append(records, post(site, fmt.Sprint("p", i)))
		}
		if old := i - deletedAfter/2; old >= 0 {
			records = append(records, rig.Deletion(site.Input, 0, fmt.Sprint("p", old)))
		}
	}
	site.Produce(records...)

	service := site.Run("--compression", *compression)
	service.AwaitLog("a quota is slowing the output")
	for lift := time.Now().Add(*quotaFor); time.Now().Before(lift); time.Sleep(time.Second) {
		wantStatus(t, service, "/healthz", http.StatusOK)
	}
	setQuota(kadm.AlterClientQuotaOp{Remove: true})
	site.AwaitCaughtUp(service)
	throttled := service.Metric("suasion_throttled_seconds_total")
	service.Stop()

	report := site.Audit()
	t.Logf("throttled for %.0f s; %s", throttled, report)
	rig.Must(t, report.ExactlyOnce())
	if throttled == 0 || strings.Contains(service.Log(), "timeout") || strings.Contains(service.Log(), "deadline exceeded") {
		t.Error("want the pauses counted, and no request timed out")
	}
}

func TestATombstoneErasesAPostFromQuietCreatedTopics(t *testing.T) {
	const turkish = "Bugün hava çok güzel ve biz arkadaşlarımızla birlikte parkta uzun bir yürüyüş yapmak istiyoruz."
	if !*onApache {
		t.Fatal("this needs -apache")
	}
	site := newSite(t)
	site.Create(1, nil, site.Input)
	site.Produce(post(site, "kept"), post(site, "deleted"), rig.Post(site.Input, 0, "foreign", turkish))
	site.Finish(site.Run("--create-topics"))
	topics := []string{site.Output("techniques"), site.Output("spans"), site.Output("skipped")}
	for _, topic := range topics {
		alter(t, site, topic, "max.compaction.lag.ms", "2000") // in place of six hours
	}
	holds := func(id string) bool {
		return slices.ContainsFunc(site.Read(topics...), func(r *kgo.Record) bool { return string(r.Key) == id && r.Value != nil })
	}
	if !holds("deleted") || !holds("foreign") {
		t.Fatal("there is nothing to erase")
	}

	site.Produce(rig.Deletion(site.Input, 0, "deleted"), rig.Deletion(site.Input, 0, "foreign"))
	service := site.Run()
	service.Await("the results to be erased", func() bool { return !holds("deleted") && !holds("foreign") })
	if !holds("kept") {
		t.Error("a post that was not deleted is gone too")
	}
}

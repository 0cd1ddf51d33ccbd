package delivery_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/suasion/suasion/internal/e2e/rig"
)

// alter sets a topic's setting, and returns when the broker reports it.
func alter(t *testing.T, site *rig.Site, topic, name, value string) {
	t.Helper()
	responses, err := site.Admin.AlterTopicConfigs(rig.Context(t), []kadm.AlterConfig{{Name: name, Value: &value}}, topic)
	rig.Must(t, err)
	rig.Must(t, responses[0].Err)
	rig.Await(t, "the new setting", func() bool {
		described, err := site.Admin.DescribeTopicConfigs(rig.Context(t), topic)
		rig.Must(t, err)
		for _, c := range described[0].Configs {
			if c.Key == name && c.MaybeValue() == value {
				return true
			}
		}
		return false
	})
}

func TestATopicThatRefusesEverythingStopsTheServiceAndCostsNoRecord(t *testing.T) {
	site := newSite(t)
	site.CreateAll(1)
	topic := site.Output("spans")
	running := site.Run()
	running.AwaitJoined()
	alter(t, site, topic, "max.message.bytes", "100")
	site.Produce(rig.Deletion(site.Input, 0, "gone"), post(site, "p1"))

	for _, process := range []*rig.Service{running, site.Run(), site.Command("check")} {
		code, said := process.Wait(), process.Log()+process.Stdout()
		if code != 1 || !strings.Contains(said, topic) || !strings.Contains(said, "max.message.bytes") {
			t.Errorf("exit code %d; want 1, with the topic and its setting named: %s", code, said)
		}
	}
	if site.Committed(site.Group).Sum() > 0 || site.Ends(site.Output("dead")).Sum() > 0 {
		t.Error("something was committed or dead-lettered")
	}

	alter(t, site, topic, "max.message.bytes", "1048588")
	site.Finish(site.Run())
	wantKeys(t, site, topic, "gone", "p1")
}

func TestCheckSaysWhichTopicsKeepDeletedPosts(t *testing.T) {
	site := newSite(t)
	site.Create(1, map[string]string{"retention.ms": "3600000"}, site.Input)
	site.Create(1, map[string]string{"retention.ms": "60000"}, site.Output("skipped"))
	site.CreateAll(1)
	check := site.Command("check")
	check.Succeed()

	for suffix, want := range map[string]string{
		"spans":   `is not compacted.*longer than the input.*cleanup.policy=\[compact,delete\],retention.ms=3600000,max.compaction.lag.ms=`,
		"skipped": `is not compacted[^,]*, so a tombstone erases nothing; .*,retention.ms=60000,`,
		"dead":    `keeps messages for longer than the input.*cleanup.policy=delete,retention.ms=3600000,`,
	} {
		if !regexp.MustCompile(fmt.Sprintf("warning %s %s", site.Output(suffix), want)).MatchString(check.Stdout()) {
			t.Errorf("%s: want %s", suffix, want)
		}
	}
}

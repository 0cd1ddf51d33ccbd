package delivery_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/suasion/suasion/internal/e2e/audit"
	"github.com/suasion/suasion/internal/e2e/rig"
)

func TestRedriveScoresDeadLettersOnceUnderTheirOriginalSource(t *testing.T) {
	site := newSite(t)
	site.CreateAll(2)
	short, long, broken := post(site, "short"), rig.Post(site.Input, 1, "long", rig.Text(10)), post(site, "broken")
	broken.Value = broken.Value[1:]
	site.Produce(short, broken, long)
	site.Finish(site.Run("--max-text-bytes", "200"))
	if letters := len(site.Read(site.Output("dead"))); letters != 2 {
		t.Fatalf("there are %d dead letters, want 2", letters)
	}
	committed := site.Committed(site.Group).Sum()

	// The limit is back to its default, so only the broken record fails again, once in each run.
	site.Command("redrive").Succeed()
	site.Command("redrive").Succeed()

	output := site.Published(site.Prefix)
	letters := map[audit.Source]int{}
	for _, letter := range output.Dead {
		letters[sourceOf(t, letter)]++
	}
	if letters[audit.PlaceOf(long)] != 1 || letters[audit.PlaceOf(broken)] != 3 {
		t.Errorf("dead letters by source: %v", letters)
	}
	output.Dead = nil
	rig.Must(t, audit.Compare([]*kgo.Record{short, long}, output).ExactlyOnce())
	if site.Ends(site.Input).Sum() != 3 || site.Committed(site.Group).Sum() != committed {
		t.Error("redrive wrote to the input topic or moved the live group")
	}
}

package eval_test

import (
	"os"
	"slices"
	"testing"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
)

func TestCalibrationReportsOnAScreenOnlyIfItSavesACut(t *testing.T) {
	for flagged, settled := range map[int]float64{60: 0, 70: 0.5} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(modeltest.Toy())); err != nil {
			t.Fatal(err)
		}
		modeltest.EditManifest(t, dir, func(m *bundle.Manifest) { m.Members[0].Tier = 1 })
		trial := newTrial(t, dir, slices.Concat(
			slices.Repeat([]string{`{"text": "the vile crook", "labels": ["Insult"]}`}, flagged),
			slices.Repeat([]string{`{"text": "the river town", "labels": []}`}, flagged))...)
		metrics := must(trial.Calibrate("examples"))[0].Metrics
		cut, idle := must(bundle.Open(dir)).Members[0].Cut, trial.IdleScreens()
		if metrics["screen_settled"] != settled || metrics["screen_recall"] != 1 || (cut > 0) != (settled > 0) || (cut > 0) != (idle == nil) {
			t.Errorf("%d flagged texts gave the cut %v, the figures %v and the warnings %q", flagged, cut, metrics, idle)
		}
	}
}

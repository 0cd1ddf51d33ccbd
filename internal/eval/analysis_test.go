package eval_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/eval"
	"github.com/suasion/suasion/internal/eval/report"
	"github.com/suasion/suasion/internal/modeltest"
)

func TestTheAnalysisCountsByLabelAndRanksErrors(t *testing.T) {
	const loaded, label = "These corrupt, disgusting clowns are traitors!", "Name calling/Labeling"
	trial := newTrial(t, modeltest.Starter(),
		fmt.Sprintf(`{"text": "The library opens at nine.", "labels": [%q]}`, label),
		fmt.Sprintf(`{"text": %q, "labels": [%q, "Loaded Language"]}`, loaded, label),
		fmt.Sprintf(`{"text": "The shop shuts at five.", "labels": [%q, "Doubt", "Repetition", "Bandwagon", "Whataboutism"]}`, label),
		fmt.Sprintf(`{"text": %q, "labels": []}`, loaded),
		`{"text": "The bus leaves at ten.", "labels": []}`,
	)
	before := trial.Reports()[0].Metrics["micro_f1"]
	a := trial.Analyse()[0]

	own := a.Labels[slices.IndexFunc(a.Labels, func(l eval.LabelRates) bool { return l.Label == label })]
	if got := fmt.Sprintf("%d %d %.2f %.2f %.2f", own.Gold, own.Predicted, own.Precision, own.Recall, own.F1()); got != "3 2 0.50 0.33 0.40" {
		t.Errorf("got %s", got)
	}
	if a.Worst[0].Line != 3 || slices.ContainsFunc(a.Worst, func(m eval.Mistake) bool { return m.Line == 5 }) {
		t.Errorf("the worst are %+v", a.Worst)
	}
	scores, right := 0, 0.0
	for _, bin := range a.Calibration {
		scores, right = scores+bin.Count, right+bin.Right*float64(bin.Count)
	}
	if got := fmt.Sprintf("%d %.0f", scores, right); got != "100 8" {
		t.Errorf("scores and right ones: %s", got)
	}
	if after := trial.Reports()[0].Metrics["micro_f1"]; after != before || a.Metrics["micro_f1"] != before || len(a.Curve) == 0 {
		t.Errorf("the curve %v moved micro-F1 from %v to %v", a.Curve, before, after)
	}
}

func TestThePageHighlightsSpansAndKeepsTextAsText(t *testing.T) {
	trial := newTrial(t, modeltest.Starter(),
		`{"text": "é <script>x</script> & so on", "spans": [{"label": "Doubt", "start": 2, "end": 20}, {"label": "Smears", "start": 10, "end": 22}], "discourse": [{"label": "Lead", "start": 0, "end": 1}]}`,
		`{"clarification": {"sentence": "<img src=x> ___.", "fillers": ["<b>", "it"]}, "grades": [{"label": "PLAUSIBLE", "score": 5}, {"label": "NEUTRAL", "score": 3}]}`,
	)
	page := string(must(report.Render("<i>.jsonl", trial.Analyse())))
	const want = `é <mark>&lt;script&gt;</mark><mark>x&lt;/script&gt;</mark><span class="ending">Doubt</span><mark> &amp;</mark><span class="ending">Smears</span> so on`
	if !strings.Contains(page, want) || strings.Count(page, "<h2>") != 4 {
		t.Errorf("got %s", page)
	}
	for _, unwanted := range []string{"<script", "<img", "<i>", "http:", "https:", "NaN", "ZgotmplZ"} {
		if strings.Contains(page, unwanted) {
			t.Errorf("the page holds %s", unwanted)
		}
	}
}

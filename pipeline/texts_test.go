package pipeline_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/pipeline/record"
)

const nameCalling = "Name calling/Labeling"

func TestDisguisedTextScoresAsPlainText(t *testing.T) {
	disguised := strings.NewReplacer("traitor", "tr\u0430\u200bit\x00or", "clowns", "𝐜𝐥𝐨𝐰𝐧𝐬", "corrupt", "ｃｏｒｒｕｐｔ", " ", "\u00a0").Replace(loaded)
	results := stream(t, open(t, options("techniques", "spans")), post(loaded), post(disguised))
	plain, got := decode(t, results[0]), decode(t, results[1])
	if diff := cmp.Diff(plain.Scores, got.Scores); diff != "" || len(got.Spans) != len(plain.Spans) || len(got.Spans) == 0 {
		t.Errorf("spans %v and %v; %s", plain.Spans, got.Spans, diff)
	}
	for _, span := range got.Spans {
		if at := string([]rune(disguised)[span.Start:span.End]); at != span.Text {
			t.Errorf("%+v points at %q", span, at)
		}
	}
}

func TestOffsetsInEachUnit(t *testing.T) {
	// Each gives where the text after it starts: in code points, UTF-16 units and bytes.
	prefixes := map[string][3]int{
		`👩\u200d👩\u200d👧 café: `: {12, 15, 26},
		`cafe\u0301\r\n`:         {7, 7, 8},
		`\u202bשלום\u202c `:      {7, 7, 15},
		`a\u0000b\u00a0`:         {4, 4, 5},
		"\xff\xf0\x9f [SEP] ":    {10, 10, 16},
		`\ud83d `:                {2, 2, 4},
	}
	for u, unit := range []text.Unit{text.CodePoint, text.UTF16, text.Byte} {
		o := options("spans", "plausibility")
		o.OffsetUnit = string(unit)
		p := open(t, o)
		for prefix, starts := range prefixes {
			value := fmt.Appendf(nil, `{"text": "%s%s", "previous_text": "%[1]s%[3]s"}`, prefix, loaded, strings.Replace(loaded, "corrupt, ", "", 1))
			got, start := decode(t, stream(t, p, value)[0]), starts[u]
			if len(got.Spans) == 0 || len(got.Fillers) != 1 || got.OffsetUnit != string(unit) || (got.Text != "") != (prefix[0] == 0xff) {
				t.Fatalf("%s after %q: got %+v", unit, prefix, got)
			}
			if f := got.Fillers[0]; f.Text != "corrupt" || *f.Start != start+37 || *f.End != start+44 {
				t.Errorf("%s after %q: %q is at %d to %d", unit, prefix, f.Text, *f.Start, *f.End)
			}
			for _, s := range got.Spans {
				if s.Start >= start && loaded[s.Start-start:s.End-start] != s.Text || s.End > start+len(loaded) {
					t.Errorf("%s after %q: got %+v", unit, prefix, s)
				}
			}
		}
	}
}

func TestOffsetsIndexTheTextThatAMessageCarries(t *testing.T) {
	o := options("techniques", "spans")
	o.Input.Preset = "mastodon"
	result := stream(t, open(t, o), fmt.Appendf(nil, `{"id": "1", "spoiler_text": "Q&A", "content": "<p><b>%s</b></p>"}`, loaded))[0]
	got := decode(t, result)
	if got.Text != "Q&A\n\n"+loaded || len(got.Spans) == 0 || strings.Contains(string(result.Messages[0].Value), "traitor") {
		t.Fatalf("got %s", result.Messages)
	}
	for _, span := range got.Spans {
		if got.Text[span.Start:span.End] != span.Text {
			t.Errorf("got %+v", span)
		}
	}
}

func TestAnEditIsGradedAsTheSameClarificationWouldBe(t *testing.T) {
	results := stream(t, open(t, options("plausibility")),
		[]byte(`{"previous_text": "Add soap. Rinse and let dry. Store it.", "text": "Add soap. Rinse the brush and let dry. Store it."}`),
		[]byte(`{"clarification": {"before": "Add soap.", "sentence": "Rinse ___ and let dry.", "after": "Store it.", "fillers": ["the brush"]}}`),
		[]byte(`{"previous_text": "Rinse it well.", "text": "Rinse well."}`),
	)
	want := decode(t, results[1]).Fillers
	want[0].Start, want[0].End = new(16), new(25)
	if diff := cmp.Diff(want, decode(t, results[0]).Fillers); diff != "" {
		t.Error(diff)
	}
	if got := string(results[2].Messages[0].Value); !strings.HasSuffix(got, `"fillers":[]}`) {
		t.Errorf("with no insertion: %s", got)
	}
}

func TestTooManyInsertionsAreRefused(t *testing.T) {
	var previous, current strings.Builder
	for i := range task.MaxInsertions + 1 {
		fmt.Fprintf(&previous, "Rinse in pot %d. ", i)
		fmt.Fprintf(&current, "Rinse it in pot %d. ", i)
	}
	value, _ := json.Marshal(map[string]string{"text": current.String(), "previous_text": previous.String()})
	if got := stream(t, open(t, options("plausibility")), value)[0]; got.Reason != "the edit inserts 1025 phrases, over the limit of 1024" {
		t.Errorf("got %s: %s", got.Outcome, got.Reason)
	}
}

func TestTheGateCanBeTurnedOff(t *testing.T) {
	o := options("techniques")
	if got := stream(t, open(t, o), post(turkish))[0]; got.Cause != record.Foreign {
		t.Errorf("by default: got %+v", got)
	}
	o.AnyLanguage = true
	if got := stream(t, open(t, o), post(turkish))[0]; got.Outcome != record.Scored {
		t.Errorf("got %+v", got)
	}
}

// harmlessText gives at least that many bytes of sentences that differ.
func harmlessText(size int) string {
	subjects := []string{"The library", "Our bakery", "The station office", "The swimming pool", "A second entrance"}
	facts := []string{"opens at nine", "has a room for bicycles", "was painted last spring", "is next to the river", "closes for lunch", "gets its post at ten", "needs a new door"}
	times := []string{"on Saturdays", "this year", "according to the leaflet", "as usual"}
	var all strings.Builder
	for i := 0; all.Len() < size; i++ {
		fmt.Fprintf(&all, "%s %s %s. ", subjects[i%len(subjects)], facts[i%len(facts)], times[i%len(times)])
	}
	return all.String()
}

func TestTheEndOfALongTextIsReadAndLengthAloneFlagsNothing(t *testing.T) {
	padding := harmlessText(40000)
	results := stream(t, open(t, options("techniques", "spans")), post(padding+loaded), post(padding))
	with, without := decode(t, results[0]), decode(t, results[1])
	if !slices.Contains(with.Labels, nameCalling) || !slices.ContainsFunc(with.Spans, func(s task.Span) bool { return s.Start >= len(padding) }) {
		t.Errorf("with a loaded ending: %v %v %v", with.Labels, with.Spans, with.Scores)
	}
	if len(without.Labels) > 0 {
		t.Errorf("with none: %v", without.Scores)
	}
}

func TestTheEndOfAnEndlessSentenceIsRead(t *testing.T) {
	padding := strings.ReplaceAll(harmlessText(2400), ".", "")
	results := stream(t, open(t, options("techniques")), post(padding+loaded), post(padding))
	if with, without := decode(t, results[0]).Scores[nameCalling], decode(t, results[1]).Scores[nameCalling]; with <= 2*without {
		t.Errorf("%v with the loaded ending, and %v without", with, without)
	}
}

package dataset_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/eval/dataset"
)

const starter = "../../../models/starter"

func TestACorrectionSpeaksOfTheLabelsThatItNames(t *testing.T) {
	const commas = "Obfuscation, Intentional vagueness, Confusion"
	for name, content := range map[string]string{
		"mine.csv": "text,labels,add,remove\nall,Doubt,,\nnone,,,\nsome,,Smears,\nSOME,,,\"" + commas + "\"\n" + rows("%s,,,Doubt%s", [5]string{}),
		"mine.jsonl": `{"text": "all", "labels": ["Doubt"]}` + "\n" + `{"text": "none", "labels": []}` + "\n" + `{"text": "some", "add": ["Smears"]}` + "\n" +
			`{"text": "SOME", "remove": ["` + commas + `"]}` + "\n" + rows(`{"text": %q, "remove": ["Doubt"]}%s`, [5]string{}),
	} {
		c, err := dataset.ReadCorrections(fileWith(t, name, content), starter, "techniques")
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, e := range slices.Concat(c.Splits["mine.train"], c.Splits["mine.validation"]) {
			if !strings.HasPrefix(e.Text, "Text") {
				got = append(got, fmt.Sprintf("%s %v %d %t", e.Text, e.Labels, len(e.Unknown), slices.Contains(e.Unknown, commas)))
			}
		}
		if slices.Sort(got); !slices.Equal(got, []string{"all [Doubt] 0 false", "none [] 0 false", "some [Smears] 18 false"}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestFaultsInCorrectionsAreNamedByLine(t *testing.T) {
	for want, content := range map[string]string{
		`mine.csv:2: the bundle has no label "name calling": the nearest is "Name calling/Labeling"`: "text,labels\na,name calling\n",
		`the nearest is "Smears". For a new label, train a task of your own with --task`:             "text,remove\na,Smaers\n",
		`the nearest is "Misrepresentation of Someone's Position (Straw Man)"`:                       "text,add\na,straw man\n",
		`mine.csv:3: it lacks the label "Doubt", and line 2 has the same text with it`:               "text,add,remove\na,Doubt,\nA,,Doubt\n",
		`mine.csv:2: it both adds and removes "Doubt"`:                                               "text,add,remove\na,Doubt,Doubt\n",
		`mine.csv:2: give either all its "labels", or those to "add" and "remove"`:                   "text,labels,add\na,Doubt,Smears\n",
		`mine.csv:2: it has no "labels", and none to "add" or "remove"`:                              "text,add,remove\na,,\n",
		`mine.csv:2: it is labelled but has no text`:                                                 "text,add\n,Doubt\n",
	} {
		if _, err := dataset.ReadCorrections(fileWith(t, "mine.csv", content), starter, "techniques"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

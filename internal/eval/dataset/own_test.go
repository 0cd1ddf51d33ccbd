package dataset_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/eval/dataset"
)

func fileWith(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readOwn(t *testing.T, name, content string) (*dataset.Own, error) {
	t.Helper()
	return dataset.ReadOwn(fileWith(t, name, content), "techniques")
}

func mustReadOwn(t *testing.T, name, content string) *dataset.Own {
	t.Helper()
	own, err := readOwn(t, name, content)
	if err != nil {
		t.Fatal(err)
	}
	return own
}

// rows gives 25 texts in two spellings each, with the same labels at every fifth.
func rows(format string, labels [5]string) string {
	var all strings.Builder
	for _, word := range []string{"Text", "TEXT  "} {
		for i := range 25 {
			fmt.Fprintf(&all, format+"\n", fmt.Sprint(word, " ", i), labels[i%5])
		}
	}
	return all.String()
}

func heldOut(own *dataset.Own) (texts []string) {
	for _, e := range own.Splits["mine.validation"] {
		texts = append(texts, fmt.Sprint(e.Text, e.Labels))
	}
	return texts
}

func TestOwnLabelsSplitAlikeFromCSVAndJSONLines(t *testing.T) {
	lines := mustReadOwn(t, "mine.jsonl", rows(`{"text": %q, "labels": [%s]}`, [5]string{``, ``, `"spam"`, `"spam", "a threat"`, `"a threat"`}))
	table := mustReadOwn(t, "mine.csv", "\ufeffText;Label\r\n"+rows(`%s;%s`, [5]string{``, ` `, `spam `, `spam, a threat`, `"a threat;"`}))
	if got := fmt.Sprint(lines.Counts, table.Counts); got != "map[a threat:20 spam:20] map[a threat:20 spam:20]" {
		t.Errorf("the counts are %s", got)
	}
	held := heldOut(lines)
	if len(held) == 0 || !slices.Equal(held, heldOut(table)) {
		t.Errorf("held out %q and %q", held, heldOut(table))
	}
	for _, text := range held[:len(held)/2] {
		if twin := strings.Replace(text, "Text", "TEXT  ", 1); !slices.Contains(held, twin) {
			t.Errorf("%q is held out, and %q is trained on", text, twin)
		}
	}
}

func TestNewRowsMoveNoTextToTheOtherSide(t *testing.T) {
	var body string
	for i := range 500 {
		body += fmt.Sprintf("post number %d,%s\n", i, []string{"", "spam"}[i%2])
	}
	before := heldOut(mustReadOwn(t, "mine.csv", "text,labels\n"+body))
	after := heldOut(mustReadOwn(t, "mine.csv", "text,labels\nnew one,\nnew two,spam\n"+body))
	after = slices.DeleteFunc(after, func(text string) bool { return strings.HasPrefix(text, "new") })
	if !slices.Equal(before, after) || len(before) < 75 || len(before) > 125 {
		t.Errorf("held out %d of 500 texts, and then %d:\n%q\n%q", len(before), len(after), before, after)
	}
}

func TestTwoLabelledTextsAreEnoughWhateverTheirHashes(t *testing.T) {
	for i := range 40 {
		own := mustReadOwn(t, "mine.csv", fmt.Sprintf("text,labels\nbuy %d,spam\nsell %d,spam\n", i, i)+rows("%s,%s", [5]string{}))
		if got := strings.Count(strings.Join(heldOut(own), ""), "[spam]"); got != 1 {
			t.Errorf("%d of the two are held out", got)
		}
	}
}

func TestALabelMayHoldCommas(t *testing.T) {
	own := mustReadOwn(t, "mine.csv", "text,labels\n"+rows("%s,%s", [5]string{
		`"Obfuscation, Intentional vagueness, Confusion"`, `"Doubt,Obfuscation,intentional vagueness,Confusion; Smears"`, `"[""rude, crude"", ""Doubt""]"`,
	}))
	want := map[string]int{"Obfuscation, Intentional vagueness, Confusion": 20, "Doubt": 20, "Smears": 10, "rude, crude": 10}
	if !maps.Equal(own.Counts, want) {
		t.Errorf("got %v", own.Counts)
	}
}

func TestATaskNeedsAFreeName(t *testing.T) {
	for name, want := range map[string]string{"spans": "a standard task", "dead": "reserved", "My task": "lower-case"} {
		if _, err := dataset.ReadOwn("mine.csv", name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFaultsInOwnLabelsAreNamedByLine(t *testing.T) {
	for want, content := range map[string]string{
		`mine.csv:3: the label "Spam" was spelled "spam" before`:                       "text,labels\na,spam\nb,Spam\n",
		`mine.csv:3: the label "ｓpam." was spelled`:                                    "text,labels\na,spam\nb,ｓpam.\n",
		`mine.csv:2: it is labelled but has no text`:                                   "text,labels\n,spam\n",
		`mine.csv:2: the row has 3 cells`:                                              "text,labels\na,spam,threat\n",
		`mine.csv:2: the row has no cell in a column "labels"`:                         "text,class\na,spam\n",
		`mine.csv: no header with a column "text"`:                                     "post,labels\na,spam\n",
		`mine.csv:4: it lacks the label "spam", and line 2 has the same text with it`:  "text,labels\nBuy now,spam\nb,\nbuy  NOW,\n",
		`mine.csv:4: it has the label "spam", and line 2 has the same text without it`: "text,labels\n\"a\nb\",\na b,spam\n",
		`there are 1 different texts`:                                                  "text,labels\na,spam\n",
		`too few texts have a label`:                                                   "text,labels\n" + rows("%s,%s", [5]string{}),
	} {
		if _, err := readOwn(t, "mine.csv", content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

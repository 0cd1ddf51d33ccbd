package dataset_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/eval/dataset"
)

func readOwn(t *testing.T, name, content string) (*dataset.Own, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return dataset.ReadOwn(path)
}

// rows gives 25 texts in two spellings each, with the same labels at every fifth.
func rows(format string, labels [5]string) string {
	var all strings.Builder
	for _, word := range []string{"Text", "TEXT"} {
		for i := range 25 {
			fmt.Fprintf(&all, format+"\n", fmt.Sprint(word, " ", i), labels[i%5])
		}
	}
	return all.String()
}

func TestOwnLabelsSplitAlikeFromCSVAndJSONLines(t *testing.T) {
	for name, content := range map[string]string{
		"mine.jsonl": rows(`{"text": %q, "labels": [%s]}`, [5]string{``, ``, `"spam"`, `"spam", "a threat"`, `"a threat"`}),
		"mine.csv":   "\ufeffText;Label\r\n" + rows(`%s;%s`, [5]string{``, ` `, `spam `, `spam, a threat`, `"a threat;"`}),
	} {
		own, err := readOwn(t, name, content)
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(own.Counts, len(own.Splits["mine.train"]))
		for _, e := range own.Splits["mine.validation"] {
			got += fmt.Sprintf(" %s%v", e.Text, e.Labels)
		}
		const want = "map[a threat:20 spam:20] 40 Text 10[] Text 21[] TEXT 10[] TEXT 21[] Text 24[a threat] TEXT 24[a threat] " +
			"Text 23[a threat spam] TEXT 23[a threat spam] Text 22[spam] TEXT 22[spam]"
		if got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestFaultsInOwnLabelsAreNamedByLine(t *testing.T) {
	for want, content := range map[string]string{
		`mine.csv:3: the label "Spam" was spelled "spam" before`: "text,labels\na,spam\nb,Spam\n",
		`mine.csv:3: the label "ｓpam." was spelled`:              "text,labels\na,spam\nb,ｓpam.\n",
		`mine.csv:2: it is labelled but has no text`:             "text,labels\n,spam\n",
		`mine.csv:2: the row has 3 cells`:                        "text,labels\na,spam,threat\n",
		`mine.csv:2: the row has no cell in a column "labels"`:   "text,class\na,spam\n",
		`mine.csv: no header with a column "text"`:               "post,labels\na,spam\n",
		`there are 1 different texts`:                            "text,labels\na,spam\n",
		`too few texts have a label`:                             "text,labels\n" + rows("%s,%s", [5]string{}),
	} {
		if _, err := readOwn(t, "mine.csv", content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
